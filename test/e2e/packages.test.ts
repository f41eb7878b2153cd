import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PACKAGES } from '../fixtures/faults.js';
import { blamed, entryOf, findingOf, fuzz, list, readOutput } from '../support/cli.js';
import { describeFixtures, runOf } from '../support/fixture-runs.js';
import { addonPath, packagePath } from '../support/fixtures.js';
import { scratch } from '../support/scratch.js';

describeFixtures(PACKAGES);

describe.concurrent('packages', () => {
  test('a fault that users can reach comes first, once, with a script through the public API', async () => {
    const run = await runOf('guarded');
    expect(run.report.findings).toMatchObject([
      { function: 'windowFor', nativeFunction: 'levelWindow', surface: 'public', reach: 'public' },
      { function: 'blockCount', nativeFunction: 'blockCount', surface: 'native', reach: 'native-only' },
    ]);
    expect(readOutput(run, findingOf(run.report, 'windowFor').repro)).toContain('.windowFor(');
  });

  test('a maker that gives null does not make its class a parameter of what accepts null', async () => {
    const cwd = scratch({
      'package.json': '{ "name": "scarce" }',
      'sound.node': readFileSync(addonPath('sound')),
      'index.js': `require('./sound.node');
        class Ticket {}
        let calls = 0;
        exports.draw = () => (calls++ % 2 ? null : new Ticket());
        exports.redeem = (ticket) => { if (!(ticket instanceof Ticket)) throw new TypeError('no'); };
        exports.reset = (reason) => { if (reason !== null) throw new TypeError('no'); };`,
    });
    const { report } = await fuzz('.', 6000, ['--surface', 'public'], { cwd });
    expect(entryOf(report, 'redeem').signature).toContain('Ticket');
    expect(entryOf(report, 'reset')).toMatchObject({
      status: 'passed',
      signature: expect.not.stringContaining('Ticket'),
    });
  });

  test('--surface public stays behind the guard', async () => {
    const { report } = await fuzz(packagePath('guarded'), 2000, ['--surface', 'public']);
    expect(blamed(report)).toEqual(['windowFor']);
    expect(entryOf(report, 'countBlocks').status).toBe('passed');
  });

  test("--surface native calls the binary's own exports alone", async () => {
    const { report } = await fuzz(packagePath('guarded'), 2000, ['--surface', 'native']);
    expect(blamed(report)).toEqual(['blockCount', 'levelWindow']);
    expect(report.functions.map(({ name }) => name).sort()).toEqual(['add', 'blockCount', 'levelWindow']);
  });

  test("an installed package's name resolves to the binary that it loads", async () => {
    const cwd = scratch();
    const installed = join(cwd, 'node_modules/guarded');
    cpSync(packagePath('guarded'), installed, { recursive: true });
    expect(await list('guarded', [], { cwd })).toMatchObject({
      target: { name: 'guarded', version: '1.0.0' },
      binaries: [join(installed, 'addon.node')],
    });
  });

  test("a wrapper's own write around a view is no overrun", async () => {
    const { report } = await fuzz(packagePath('throws-later'), 2000, ['--only', 'stamp']);
    expect(entryOf(report, 'stamp').accepted).toBeGreaterThan(100);
    expect({ findings: report.findings, notes: report.notes }).toEqual({ findings: [], notes: [] });
  });

  test('errors that a wrapper throws, at once or later, are no findings', async () => {
    const { status, report } = await fuzz(packagePath('throws-later'), 1000, ['--surface', 'public']);
    expect({ status, findings: report.findings }).toEqual({ status: 0, findings: [] });
    for (const name of ['addNow', 'addFromTimer', 'addUnhandled'])
      expect(entryOf(report, name).calls).toBeGreaterThan(0);
  });

  test.each([
    ['mistyped', ['byteLength']],
    ['mistyped_fixed', []],
  ])('the types of %s differ from its binary in %j', async (name, differing) => {
    const { status, report } = await fuzz(packagePath(name), 1000);
    const notes = report.notes.filter(({ kind }) => kind === 'types-differ');
    expect(notes.map((note) => note.function)).toEqual(differing);
    expect(status).toBe(0);
  });
});
