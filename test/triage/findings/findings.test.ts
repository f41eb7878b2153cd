import { describe, expect, onTestFinished, test } from 'vitest';
import { chooseChecks } from '../../../src/detect/checks/registry.js';
import type { DescribedTarget } from '../../../src/triage/findings/describer.js';
import { Findings } from '../../../src/triage/findings/findings.js';
import type { ModuleSet, Surface } from '../../../src/program/program.js';
import { plainNote } from '../../../src/protocol/note-draft.js';
import { draftNote, type Fault } from '../../../src/triage/verdict.js';
import { exported } from '../../mutate/slices.js';
import { BINARY, CONTEXT, crashIn, programCalling, type Failing } from '../imagined.js';

const IN_READ: Failing = { at: 0x110, facts: { native: 'read' } };

const modulesOf = (surface: Surface): ModuleSet => ({
  surface,
  root: '/addon',
  modules: [{ file: 'index.js' }],
});

function open(entryOf: DescribedTarget['entryOf'] = () => undefined): Findings {
  const findings = new Findings({
    path: '/addon',
    binaries: [BINARY],
    hashes: [],
    knowledgeOf: () => ({ entry: () => undefined, handlesOf: () => [], handleTypes: () => [] }) as never,
    context: CONTEXT,
    active: chooseChecks([], { probe: true, glibc: true }),
    hasPublicSurface: true,
    nativeNames: ['read'],
    entryOf,
  });
  onTestFinished(() => findings.close());
  return findings;
}

function faultOf(entry: string, failing = IN_READ): Fault {
  const confirmed = { runs: 3, hits: 3, plainNode: true };
  return { ...crashIn(programCalling(entry), failing), type: 'fault', entry, confirmed, callMs: 2000 };
}

const filedIn = ({ filed }: Findings) => [...filed.values()].map(({ finding }) => finding);

test('a fault becomes a finding with its script', async () => {
  const { shown } = await open().file(faultOf('read'), modulesOf('native'));
  expect(shown?.finding).toMatchObject({
    function: 'read',
    kind: 'segfault',
    nearNull: true,
    reach: 'native-only',
  });
  expect(shown?.evidence.excerpt).toContain('addon.read();');
});

test.each<Surface[]>([
  ['native', 'public'],
  ['public', 'native'],
])('one fault is one finding, told through the public API, from %s and then %s', async (...surfaces) => {
  const findings = open();
  for (const surface of surfaces)
    await findings.file(faultOf(surface === 'public' ? 'load' : 'read'), modulesOf(surface));
  expect(filedIn(findings)).toMatchObject([{ function: 'load', nativeFunction: 'read', reach: 'public' }]);
  expect(findings.idsOf('native', 'read')).toEqual(findings.idsOf('public', 'load'));
});

test('a crash is known, unless it could show that the public API reaches the fault', async () => {
  const findings = open();
  const { hit } = await findings.file(faultOf('read'), modulesOf('native'));
  expect(findings.findingOf('native', faultOf('alias').outcome, 'alias')).toBe(hit.id);
  expect(findings.findingOf('public', faultOf('load').outcome, 'load')).toBeUndefined();
  expect(
    findings.findingOf('native', faultOf('read', { ...IN_READ, at: 0x120 }).outcome, 'read'),
  ).toBeUndefined();
});

test('asking changes nothing, and filing a duplicate links its entry', async () => {
  const findings = open();
  const { hit } = await findings.file(faultOf('read'), modulesOf('native'));
  findings.findingOf('native', faultOf('alias').outcome, 'alias');
  expect(findings.idsOf('native', 'alias')).toEqual([]);
  findings.fileDuplicate({ type: 'duplicate', id: hit.id, entry: 'alias' }, 'native');
  expect(findings.idsOf('native', 'alias')).toEqual([hit.id]);
});

test('notes that differ only in their numbers are one, where a program shows them', () => {
  const findings = open();
  const { program, outcome } = faultOf('read');
  for (const seconds of [2, 3])
    findings.note(draftNote('slow', `took ${seconds} s`, program, outcome), modulesOf('native'));
  for (const count of [2, 3]) findings.note(plainNote('config', `${count} files`));
  expect(findings.notes.all.map(({ note }) => note.message)).toEqual(['took 2 s', '2 files', '3 files']);
});

describe('an unconfirmed crash at the site of a finding', () => {
  function noteUnconfirmed(findings: Findings, entry: string) {
    const { program, outcome } = faultOf(entry);
    findings.note(draftNote('unconfirmed', 'It did not recur.', program, outcome), modulesOf('native'));
  }
  const noted = ({ notes }: Findings) => notes.all.map(({ note }) => note.function);

  test.each(['before', 'after'])(
    "keeps its note only if it is another entry's, %s the finding",
    async (when) => {
      const findings = open();
      if (when === 'after') await findings.file(faultOf('read'), modulesOf('native'));
      for (const entry of ['read', 'write']) noteUnconfirmed(findings, entry);
      if (when === 'before') await findings.file(faultOf('read'), modulesOf('native'));
      expect(noted(findings)).toEqual(['write']);
    },
  );

  test('loses its note once its entry is seen to reach that finding', async () => {
    const findings = open();
    const { hit } = await findings.file(faultOf('read'), modulesOf('native'));
    noteUnconfirmed(findings, 'alias');
    findings.fileDuplicate({ type: 'duplicate', id: hit.id, entry: 'alias' }, 'native');
    expect(noted(findings)).toEqual([]);
  });
});

test('a fault is told through the JavaScript around a binding, even where the package exports the binding too', async () => {
  const findings = open((_, name) => ({
    entry: exported(name, { native: name === 'raw.read' }),
    natives: new Set(),
  }));
  const { hit } = await findings.file(faultOf('raw.read'), modulesOf('public'));
  expect(findings.findingOf('public', faultOf('load').outcome, 'load')).toBeUndefined();
  await findings.file(faultOf('load'), modulesOf('public'));
  expect(filedIn(findings)).toMatchObject([{ id: hit.id, function: 'load' }]);
  expect(findings.findingOf('public', faultOf('loadAll').outcome, 'loadAll')).toBe(hit.id);
});
