import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { KindText } from '../../src/detect/crash/kinds.js';
import { rankFindings } from '../../src/report/digest.js';
import { kindOf, KINDS, SEVERITY_NAMES } from '../../src/report/kinds.js';
import { NOTE_KINDS, noteKindOf } from '../../src/report/note-kinds.js';
import { severityOf } from '../../src/report/rank.js';
import { finding } from './results.js';

const read = (path: string) => fs.readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

test('docs/findings.md says what the tables say, and no more', () => {
  const section = (kind: string, { title, cause, fix }: KindText, severity = '') =>
    `\`${kind}\`\n\n${title}.${severity}\n\n- **Usual cause:** ${cause}\n- **Fix:** ${fix}`;
  const documented = read('docs/findings.md')
    .split(/^### /m)
    .slice(1)
    .map((text) => text.split(/^## /m)[0]!.trim());
  expect(documented).toEqual([
    ...Object.entries(KINDS).map(([kind, row]) =>
      section(kind, row, ` Severity: ${SEVERITY_NAMES[row.severity]}${row.byAccess ? ', by access' : ''}.`),
    ),
    ...Object.entries(NOTE_KINDS).map(([kind, row]) => section(kind, row)),
  ]);
});

test('each kind that a detector names is in a table', () => {
  const named = ['src/detect/crash', 'src/detect/checks']
    .flatMap((folder) =>
      fs
        .readdirSync(new URL(`../../${folder}`, import.meta.url), { recursive: true })
        .filter((file) => String(file).endsWith('.ts'))
        .map((file) => read(`${folder}/${file}`)),
    )
    .flatMap((source) => [
      ...source.matchAll(/(?:\bkind: |faultAt\(|faultOfBlock\(|excused\()\s*'([\w-]+)'/g),
    ])
    .map(([, kind]) => kind!);
  expect(named).toEqual(expect.arrayContaining(['segfault', 'leak']));
  expect(named.filter((kind) => !(kind in KINDS || kind in NOTE_KINDS))).toEqual([]);
});

test.each(['new-kind', 'constructor', '__proto__'])('the unknown kind %s gets a fallback', (kind) => {
  expect(kindOf(kind)).toMatchObject({ title: 'Fault', severity: 'abort' });
  expect(noteKindOf(kind).title).toBe('Note');
});

test('findings are ranked alike, in whatever order they were found', () => {
  const ranked = [
    finding('public leak', 'z', { kind: 'leak', reach: 'public' }),
    finding('write', 'w', { kind: 'buffer-overrun', access: 'write' }),
    finding('wild write', 'x', { access: 'write', message: 'write at 0x10000 (unmapped memory)' }),
    finding('read', 'u', { kind: 'buffer-overrun', access: 'read' }),
    finding('disclosure', 'v', { kind: 'uninitialised' }),
    finding('null read', 's', { access: 'read', message: 'read at 0x0' }),
    finding('null write', 't', { access: 'write', message: 'write at 0xfff8 (near null)' }),
    finding('abort 1', 'r', { kind: 'panic' }),
    finding('abort 2', 'r', { kind: 'abort' }),
    finding('hang', 'q', { kind: 'hang' }),
    finding('leak', 'p', { kind: 'leak' }),
    finding('accepted', 'a', { kind: 'double-free', reach: 'public', state: 'accepted' }),
  ];
  const shuffled = fc.shuffledSubarray(ranked, { minLength: ranked.length });
  fc.assert(
    fc.property(shuffled, (findings) => void expect(rankFindings(findings)).toEqual(ranked)),
    { seed: 1 },
  );
});

test.each([
  [{ nearNull: true, message: "UndefinedBehaviorSanitizer: load of null pointer of type 'int'" }, 'null'],
  [{ nearNull: false, message: 'a table at 0x10 was read out of range' }, 'read'],
  [{ message: 'read at 0x10 (near null)' }, 'null'],
  [{ message: 'read at 0x10000 (unmapped memory)' }, 'read'],
])('the severity of the segfault %j is %s', (fields, severity) => {
  expect(severityOf({ kind: 'segfault', ...fields })).toBe(severity);
});
