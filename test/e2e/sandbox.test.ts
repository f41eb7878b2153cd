import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type Run, cli, entryOf, findingOf, fuzz, fuzzThoroughly, list, readOutput } from '../support/cli.js';
import { addonPath } from '../support/fixtures.js';
import { scratch } from '../support/scratch.js';

const intruder = addonPath('intruder');
const SECRET = 'made-up-secret-4471';

/** The addon touches only folders that are named like this one. */
function makeCanary() {
  const folder = scratch({ write: 'intact', chmod: 'intact', unlink: 'intact' }, 'binding-fuzz-canary-');
  const state = () =>
    readdirSync(folder).map((name) => [
      name,
      statSync(join(folder, name)).mode,
      readFileSync(join(folder, name), 'utf8'),
    ]);
  return { folder, state, before: state(), args: ['--env', `FIXTURE_CANARY=${folder}`] };
}

const printedByCrash = (run: Run) =>
  readOutput(run, `findings/${findingOf(run.report, 'tamperAndAbort').id}/output.txt`);

describe.concurrent('the sandbox', () => {
  test('without it, merely loading the addon changes the files', async () => {
    const canary = makeCanary();
    await list(intruder, [...canary.args, '--no-sandbox']);
    expect(canary.state()).toEqual([
      ['chmod', 0o100600, 'intact'],
      ['create', expect.any(Number), 'changed'],
      ['write', expect.any(Number), 'changed'],
    ]);
  });

  test('holds in list', async () => {
    const canary = makeCanary();
    await list(intruder, canary.args);
    expect(canary.state()).toEqual(canary.before);
  });

  test('holds in loading, calling, confirming and replay, and passes on no secret', async () => {
    const canary = makeCanary();
    const config = { entries: { tamper: { samples: [[canary.folder]] } } };
    const place = {
      cwd: scratch({ 'binding-fuzz.config.json': JSON.stringify(config) }),
      env: { FIXTURE_SECRET: SECRET },
    };
    const run = await fuzzThoroughly(intruder, 300, canary.args, place);
    expect(entryOf(run.report, 'tamper').accepted).toBeGreaterThan(0);
    expect(printedByCrash(run)).toContain('changes: 0, secret: none');
    expect((await cli(['replay', run.out, ...canary.args], place)).status).toBe(1);
    expect(canary.state()).toEqual(canary.before);
  });

  test('--env passes a variable on, and the config file opens a path', async () => {
    const canary = makeCanary();
    const cwd = scratch({
      'binding-fuzz.config.json': JSON.stringify({ allow: { write: [canary.folder] } }),
    });
    const run = await fuzz(intruder, 300, [...canary.args, '--env', 'FIXTURE_SECRET'], {
      cwd,
      env: { FIXTURE_SECRET: SECRET },
    });
    expect(printedByCrash(run)).toContain('secret: [env:FIXTURE_SECRET#');
    expect(readFileSync(join(canary.folder, 'write'), 'utf8')).toBe('changed');
  });
});
