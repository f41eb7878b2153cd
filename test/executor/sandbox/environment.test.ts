import { afterEach, expect, test, vi } from 'vitest';
import { childEnvironment } from '../../../src/executor/sandbox/environment.js';

afterEach(() => vi.unstubAllEnvs());

test('keeps search paths and the locale, and no secrets or Node options', () => {
  const kept = { PATH: '/bin', LD_LIBRARY_PATH: '/lib', CUDA_VISIBLE_DEVICES: '', LANG: 'C', LC_ALL: 'C' };
  const dropped = { GITHUB_TOKEN: 'x', NODE_OPTIONS: 'x', LD_PRELOAD: 'x', PATH_TOKEN: 'x' };
  for (const [name, value] of Object.entries({ ...kept, ...dropped })) vi.stubEnv(name, value);
  const environment = childEnvironment([], '/scratch');
  expect(environment).toMatchObject({ ...kept, HOME: '/scratch', TMPDIR: '/scratch' });
  for (const name of Object.keys(dropped)) expect(environment).not.toHaveProperty(name);
});

test('passes what is named, over the defaults', () => {
  vi.stubEnv('WANTED', 'yes');
  const environment = childEnvironment(['WANTED', 'PAIR=a=b', 'EMPTY=', 'HOME=/else', 'NOT_SET'], '/scratch');
  expect(environment).toMatchObject({ WANTED: 'yes', PAIR: 'a=b', EMPTY: '', HOME: '/else' });
  expect(environment).not.toHaveProperty('NOT_SET');
});

test("folders of libraries are those that the user's own shell would search", () => {
  vi.stubEnv('LD_LIBRARY_PATH', 'lib::/opt/lib:$ORIGIN/../lib');
  const here = process.cwd();
  expect(childEnvironment([], '/scratch').LD_LIBRARY_PATH).toBe(
    `${here}/lib:${here}:/opt/lib:$ORIGIN/../lib`,
  );
  expect(childEnvironment(['LD_LIBRARY_PATH=.'], '/scratch').LD_LIBRARY_PATH).toBe(here);
});

test('cards are numbered as in the shell', () => {
  vi.stubEnv('CUDA_DEVICE_ORDER', 'PCI_BUS_ID');
  expect(childEnvironment([], '/scratch').CUDA_DEVICE_ORDER).toBe('PCI_BUS_ID');
});
