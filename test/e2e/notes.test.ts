import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { blamed, entryOf, fuzz, fuzzThoroughly } from '../support/cli.js';
import { addonPath } from '../support/fixtures.js';
import { scratch } from '../support/scratch.js';

describe.concurrent('what proves no fault is a note', () => {
  test.each([
    ['slow', 'calibrate', 'slow', 5, ['--timeout', '100ms']],
    ['slow', 'stretch', 'slow', 100, ['--timeout', '100ms']],
    ['hoard', 'tileCount', 'runaway-memory', 200, ['--memory', '256m']],
    ['needs_socket', 'hasNetwork', 'sandbox', 100, []],
  ])('%s: %s is noted as %s', async (addon, entry, kind, calls, args) => {
    const { report } = await fuzz(addonPath(addon), calls, ['--only', entry, ...args]);
    expect(report.findings).toEqual([]);
    expect(report.notes).toContainEqual(expect.objectContaining({ kind, function: entry }));
  });

  test("a wrapper's endless loop is no hang of the addon, though that has a parked thread", async () => {
    const cwd = scratch({
      'package.json': '{ "name": "spinning" }',
      'threaded.node': readFileSync(addonPath('threaded')),
      'index.js': "require('./threaded.node'); exports.spin = () => { for (;;); };",
    });
    const { report } = await fuzz('.', 3, ['--only', 'spin', '--timeout', '100ms'], { cwd });
    expect(report).toMatchObject({ findings: [], notes: [{ kind: 'slow' }] });
  });

  test('a note leaves the status at 0', async () => {
    const { status, report } = await fuzz(addonPath('needs_socket'), 100);
    expect(report.notes.map(({ kind }) => kind)).toContain('sandbox');
    expect(status).toBe(0);
  });
});

describe.concurrent('awkward addons', () => {
  test('one that needs the thread it starts at load passes', async () => {
    const { status, report } = await fuzz(addonPath('threaded'), 500);
    expect({ status, findings: report.findings, notes: report.notes }).toEqual({
      status: 0,
      findings: [],
      notes: [],
    });
    expect(entryOf(report, 'square').status).toBe('passed');
  });

  test('one that refuses every call is unexercised, with its refusal and a hint', async () => {
    const { status, report } = await fuzz(addonPath('refuses'), 200);
    expect(status).toBe(0);
    expect(report.totals.accepted).toBe(0);
    expect(entryOf(report, 'readSensor')).toMatchObject({
      status: 'unexercised',
      refusal: expect.stringContaining('no device is attached'),
      configHint: expect.stringContaining('readSensor'),
    });
  });

  test('closing every descriptor neither hides a fault nor gets another entry blamed', async () => {
    const { report } = await fuzzThoroughly(addonPath('descriptors'), 1000);
    expect(entryOf(report, 'daemonize').calls).toBeGreaterThan(0);
    // Node itself aborts without its descriptors, so `daemonize` may fairly be blamed.
    expect(blamed(report).filter((name) => name !== 'daemonize')).toEqual(['slotOf']);
  });
});
