import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { blamed, cli, entryOf, fuzz, fuzzThoroughly, list } from '../support/cli.js';
import { addonPath, packagePath } from '../support/fixtures.js';
import { scratch } from '../support/scratch.js';

describe.concurrent('list', () => {
  test('shows every shape of export once', async () => {
    const { entries, binaries } = await list(addonPath('shapes'));
    expect(binaries).toEqual([addonPath('shapes')]);
    const shown = entries
      .filter(({ name }) => name !== 'unavailable')
      .map(({ name, kind }) => `${kind} ${name}`);
    expect(shown).toHaveLength(8);
    expect(shown).toEqual(
      expect.arrayContaining([
        'function add',
        'function splitDay',
        'function time.clock.splitHour',
        expect.stringMatching(/^function .*splitYear/),
        'class Grid',
        'function Grid.splitCircle',
        'method Grid#cellSize',
        'accessor Grid#columns',
      ]),
    );
  });

  test('says in plain text what is skipped and why', async () => {
    const { status, stdout } = await cli(['list', addonPath('deprecated'), '--skip', 'add']);
    expect(status).toBe(0);
    expect(stdout).toMatch(/byTypes.*deprecated.*deprecated\.d\.ts:\d+/);
    expect(stdout).toMatch(/add.*--skip/);
  });
});

describe.concurrent('deprecation', () => {
  test('deprecated entries and overloads are never called, and each has its place', async () => {
    const cwd = scratch({ 'binding-fuzz.config.json': '{ "deprecated": ["byConfig"] }' });
    const { status, report } = await fuzzThoroughly(addonPath('deprecated'), 3000, [], { cwd });
    expect({ status, findings: report.findings }).toEqual({ status: 0, findings: [] });
    const declared = /deprecated\.d\.ts:\d+/;
    const places = {
      byTypes: declared,
      'legacy.reset': declared,
      OldReader: declared,
      'OldReader.open': declared,
      'OldReader#read': declared,
      byProperty: /property/,
      byConfig: /binding-fuzz\.config\.json/,
    };
    for (const [name, place] of Object.entries(places))
      expect(entryOf(report, name), name).toMatchObject({
        status: 'skipped',
        reason: 'deprecated',
        calls: 0,
        deprecated: { place: expect.stringMatching(place) },
      });
    expect(entryOf(report, 'byTypes').deprecated?.message).toBe('Use add.');
    expect(entryOf(report, 'find')).toMatchObject({
      status: 'passed',
      deprecated: { message: 'Find by name.' },
    });
  });

  test("JSDoc and util.deprecate count in a package's JavaScript", async () => {
    const { status, report } = await fuzz(packagePath('deprecating'), 300, ['--surface', 'public']);
    expect(status).toBe(0);
    expect(entryOf(report, 'byComment').deprecated?.place).toMatch(/index\.cjs:\d+/);
    expect(entryOf(report, 'byWrapper').deprecated?.place).toContain('util.deprecate');
  });

  test('--include-deprecated calls them', async () => {
    const names = ['byProperty', 'byTypes', 'find'];
    const args = ['--include-deprecated', ...names.flatMap((name) => ['--only', name])];
    const { report } = await fuzz(addonPath('deprecated'), 600, args);
    expect(blamed(report)).toEqual(names);
  });

  test('--types, with a BOM and CRLF in it and in the config file', async () => {
    const windows = (text: string) => '\ufeff' + text.replaceAll('\n', '\r\n');
    const cwd = scratch({
      'sound.node': readFileSync(addonPath('sound')),
      'api.d.ts': windows(
        '\n/** @deprecated Use +. */\nexport function add(left: number, right: number): number;\n',
      ),
      'binding-fuzz.config.json': windows('{\n"skip": ["byteLength"]\n}\n'),
    });
    const { entries } = await list('./sound.node', ['--types', 'api.d.ts'], { cwd });
    expect(entries).toMatchObject([
      { name: 'add', deprecated: { message: 'Use +.', place: expect.stringMatching(/api\.d\.ts:[23]$/) } },
      { name: 'byteLength', skipped: '--skip' },
    ]);
  });
});

describe.concurrent('filters', () => {
  test('--only still makes the handles that its entries need', async () => {
    const { report } = await fuzz(addonPath('handles'), 3000, ['--only', 'read*']);
    expect(blamed(report)).toEqual(['readStream']);
    expect(entryOf(report, 'codecInitial')).toMatchObject({ status: 'skipped', reason: '--only' });
  });

  test('--skip never calls, even to make a sequence', async () => {
    const args = ['--skip', 'closeStream', '--skip', 'codec*'];
    const { status, report } = await fuzz(addonPath('handles'), 3000, args);
    expect(status).toBe(0);
    expect(entryOf(report, 'readStream').status).toBe('passed');
    expect(entryOf(report, 'closeStream')).toMatchObject({ status: 'skipped', reason: '--skip', calls: 0 });
  });
});
