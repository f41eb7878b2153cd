import * as fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { PRODUCT_ROOT } from '../src/support/product.js';
import { cache, install, locate, prebuilt, run } from './support/installing.js';
import { scratch } from './support/scratch.js';

test('the lock file names no registry', () => {
  expect(fs.readFileSync(join(PRODUCT_ROOT, 'package-lock.json'), 'utf8')).not.toContain('"resolved"');
});

describe('the tarball, installed without scripts', () => {
  let installed: string;

  beforeAll(async () => {
    // It is built already, so the scripts that would build it again are left out.
    const manifest = JSON.parse(fs.readFileSync(join(PRODUCT_ROOT, 'package.json'), 'utf8'));
    delete manifest.scripts.prepare;
    delete manifest.scripts.prepack;
    const folder = scratch({ 'package.json': JSON.stringify(manifest) });
    for (const name of ['dist', 'native', 'scripts'])
      fs.cpSync(join(PRODUCT_ROOT, name), join(folder, name), { recursive: true });
    for (const name of ['binding_fuzz.node', 'launcher'])
      fs.cpSync(join(PRODUCT_ROOT, 'build/Release', name), prebuilt(folder, name));
    const { stdout } = await run(folder, 'npm', ['pack', '--silent']);
    installed = await install('my projét', '--ignore-scripts', join(folder, stdout.trim()));
  });

  test('uses its prebuilt probe', async () => {
    const [addon, launcher] = [prebuilt(installed, 'binding_fuzz.node'), prebuilt(installed, 'launcher')];
    expect(await locate(installed)).toEqual({ addon, launcher, confines: true, stderr: '' });
    expect(fs.existsSync(cache)).toBe(false);
  });

  test('brings no package that has an install script, which pnpm would refuse', () => {
    const { packages } = JSON.parse(fs.readFileSync(join(installed, '../../package-lock.json'), 'utf8'));
    expect(Object.keys(packages).filter((name) => packages[name].hasInstallScript)).toEqual([]);
  });

  test('compiles nothing when a lock file installs it', async () => {
    const project = join(installed, '../..');
    await run(project, 'npm', ['ci', '--no-audit', '--no-fund'], { CC: 'false', CXX: 'false' });
    expect(fs.readdirSync(installed)).not.toContain('binding.gyp');
    expect(await locate(installed)).toMatchObject({ addon: prebuilt(installed, 'binding_fuzz.node') });
  });

  test('copies a launcher that lost its executable bit', async () => {
    fs.chmodSync(prebuilt(installed, 'launcher'), 0o444);
    const [addon, launcher] = [prebuilt(installed, 'binding_fuzz.node'), expect.stringContaining(cache)];
    expect(await locate(installed)).toEqual({ addon, launcher, confines: true, stderr: '' });
  });

  test('says what is missing when it can neither load nor build the probe', async () => {
    fs.writeFileSync(prebuilt(installed, 'binding_fuzz.node'), 'spoiled');
    const { unavailable } = await locate(installed, { CXX: 'no-such-compiler' });
    expect(unavailable).toMatch(/needs python3, make and a C\+\+17 compiler.*no-such-compiler/s);
  });
});
