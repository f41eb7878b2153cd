import fs from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sarifReport } from '../../src/report/formats/sarif.js';
import type { Finding, Results } from '../../src/report/report.js';
import { openSources } from '../../src/report/sources.js';
import { tempTree } from '../support/temp-tree.js';
import { awkwardText, DECODER_SOURCE, finding, nightlyResults, results, resultsQuoting } from './results.js';

// One of the schema's patterns is no valid Unicode regular expression.
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(
  JSON.parse(fs.readFileSync(join(import.meta.dirname, 'sarif/sarif-2.1.0-rtm.5.schema'), 'utf8')),
);

/** The file's one run, which has passed the schema. */
function runOf(all: Results, cwd: string, target = cwd) {
  const log = JSON.parse(sarifReport(all, openSources(target, cwd))[0]!.render());
  validate(log);
  expect(validate.errors).toBeNull();
  return log.runs[0];
}

const placeOf = ({ physicalLocation: { artifactLocation, region } }: any) =>
  `${artifactLocation.uri}:${region.startLine}`;
const at = (file: string | null, line = 6) => ({ module: 'a.node', offset: line, function: 'f', file, line });

test('the schema can fail, and passes a run without findings', () => {
  expect(validate({ version: '2.1.0', runs: [{ results: [] }] })).toBe(false);
  expect(runOf(results([]), tempTree()).results).toEqual([]);
});

test('has rules with help, stacks as flows, and no accepted finding', () => {
  const run = runOf(nightlyResults(), tempTree({ '.git/HEAD': '', 'src/decoder.cc': DECODER_SOURCE }));
  const [first] = run.results;
  expect(run.tool.driver.rules[first.ruleIndex]).toMatchObject({
    id: 'heap-overrun',
    shortDescription: { text: 'Access outside a heap block' },
    fullDescription: { text: expect.stringContaining('vector tail') },
    help: { text: expect.stringContaining('Fix:') },
  });
  expect(first).toMatchObject({ ruleId: 'heap-overrun', level: 'error' });
  expect(first.codeFlows.map((flow: any) => placeOf(flow.threadFlows[0].locations[0].location))).toEqual([
    'src/decoder.cc:6',
    'src/decoder.cc:12',
  ]);
  const { findings } = nightlyResults().report;
  expect(run.results).toHaveLength(findings.filter(({ state }) => state === 'new').length);
  expect(run.results.length).toBeLessThan(findings.length);
});

test('a location is the source line, else the declaration, else package.json, from the root', () => {
  const root = tempTree({
    '.git/HEAD': '',
    'addon/package.json': {},
    'addon/index.d.ts': '',
    'addon/src/é #1.cc': '',
    'addon/src/lib.rs': '',
    'addon/node_modules/dep/dep.h': '',
  });
  const addon = join(root, 'addon');
  const located = (frames: Finding['frames'], declared = false, target = addon) => {
    const all = results([finding('a', 'f', { frames })]);
    if (declared) all.report.functions[0]!.declaredAt = { file: join(addon, 'index.d.ts'), line: 41 };
    return placeOf(runOf(all, addon, target).results[0].locations[0]);
  };
  const source = 'addon/src/%C3%A9%20%231.cc:6';
  const foreign = [
    at(join(addon, 'node_modules/dep/dep.h')),
    at('/home/x/.cargo/registry/dep/src/lib.rs'),
    at(null),
  ];
  expect(located([...foreign, at(join(addon, 'build/../src/é #1.cc'))], true)).toBe(source);
  expect(located([at('/built/elsewhere/src/é #1.cc')])).toBe(source);
  expect(located([at('../src/é #1.cc')])).toBe(source);
  expect(located(foreign, true)).toBe('addon/index.d.ts:41');
  expect(located(foreign)).toBe('addon/package.json:1');
  expect(located([at('/built/elsewhere/src/lib.rs')], false, tempTree({ 'package.json': {} }))).toBe(
    'package.json:1',
  );
});

test('fingerprints differ between findings, and outlast a rebuild that shifts lines and ids', () => {
  const root = tempTree();
  const prints = (shift: number, ids: string[]) => {
    const findings = ['f', 'f', 'g'].map((name, index) =>
      finding(ids[index]!, name, { message: `fault ${index}`, frames: [at('a.cc', 10 * index + shift)] }),
    );
    return Object.fromEntries(
      runOf(results(findings), root).results.map((result: any) => [
        /fault \d/.exec(result.message.text)![0],
        result.partialFingerprints.primaryLocationLineHash,
      ]),
    );
  };
  const before = prints(1, ['a', 'b', 'c']);
  expect(new Set(Object.values(before)).size).toBe(3);
  expect(prints(7, ['z', 'y', 'x'])).toEqual(before);
});

test('no text makes the file invalid, or a link or placeholder of a message', () => {
  const root = tempTree();
  const inert = fc.property(awkwardText, (text) => {
    for (const result of runOf(resultsQuoting(text), root).results) {
      expect(result.message.text.replace(/\\[\\[\]]|\{\{|\}\}/g, '')).not.toMatch(/[[\]{}]/);
      expect(placeOf(result.locations[0])).toBe('package.json:1');
    }
  });
  fc.assert(inert, { seed: 1, numRuns: 200 });
});

test('a result holds its script, since the output folder may be gone', () => {
  const all = nightlyResults();
  const [result] = runOf(all, tempTree()).results;
  expect(result.properties.script).toBe(all.evidence.get(result.properties.id)!.script);
  expect(result.message.text).toMatch(/Script: \S/);
});
