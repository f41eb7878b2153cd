import fc from 'fast-check';
import type { Evidence, Finding, FunctionReport, Note, Results } from '../../src/report/report.js';

export function finding(id: string, name: string, rest: Partial<Finding> = {}): Finding {
  return {
    id,
    function: name,
    surface: 'native',
    nativeFunction: name,
    kind: 'segfault',
    phase: 'call',
    group: id,
    reach: 'unknown',
    state: 'new',
    message: 'read at 0x0',
    explanation: { cause: '`close()` leaves a null pointer.', mend: 'Throw when the object is closed.' },
    frames: [{ module: 'a.node', offset: 16, function: 'Decoder::Row', file: 'src/decoder.cc', line: 88 }],
    repro: `findings/${id}/repro.cjs`,
    confirmed: { runs: 3, hits: 3, plainNode: true },
    ...rest,
  };
}

export function entry(
  name: string,
  status: FunctionReport['status'],
  rest: Partial<FunctionReport> = {},
): FunctionReport {
  return {
    name,
    surface: 'native',
    status,
    reason: null,
    calls: 9,
    accepted: 4,
    signature: '(row: int32)',
    findings: [],
    ...rest,
  };
}

export function evidence(text: string): Evidence {
  return {
    script: `// ${JSON.stringify(text)}\n`,
    excerpt: `addon.${text}();`,
    output: text,
    record: { text },
  };
}

export function results(findings: Finding[], others: FunctionReport[] = [], notes: Note[] = []): Results {
  const failed = [...new Set(findings.map((found) => found.function))].map((name) => entry(name, 'failed'));
  return {
    report: {
      formatVersion: 1,
      complete: true,
      seed: 81723,
      target: { name: 'imgcodec', version: '2.1.0', path: '/addons/imgcodec' },
      environment: {
        bindingFuzz: '0.1.0',
        node: 'v20.19.0',
        os: 'Linux 6.1',
        arch: 'x64',
        libc: 'glibc 2.36',
        cpu: 'a CPU',
        cpuFeatures: ['avx2'],
        binaries: [{ path: '/addons/imgcodec/a.node', sha256: 'ab' }],
        sandbox: true,
        probe: true,
        detectors: ['signals'],
      },
      totals: { calls: 5_100_000, accepted: 4_000_000, searchSeconds: 30 },
      functions: [...failed, ...others],
      findings,
      notes,
    },
    evidence: new Map(
      [...findings, ...notes.filter((note) => note.repro)].map((item) => [
        item.id,
        evidence(item.function ?? ''),
      ]),
    ),
  };
}

/** Many findings in few causes. Those of the last cause are public. */
export function noisyResults(count: number, causes: number): Results {
  const findings = Array.from({ length: count }, (_, index) =>
    finding(`id${index}`, `function${index}`, {
      group: `cause${index % causes}`,
      message: `fault of cause ${index % causes}`,
      reach: index % causes === causes - 1 ? 'public' : 'native-only',
    }),
  );
  const others = (['passed', 'unexercised', 'skipped', 'untested'] as const).flatMap((status) =>
    Array.from({ length: count }, (_, index) =>
      entry(`${status}${index}`, status, {
        reason: {
          passed: null,
          unexercised: 'every call was refused',
          skipped: 'deprecated',
          untested: 'no time',
        }[status],
        refusal: status === 'unexercised' ? `expected a Profile${index % 20}` : undefined,
      }),
    ),
  );
  const notes = findings.map((found) => ({
    id: `n${found.id}`,
    kind: 'slow',
    function: found.function,
    message: 'slow',
  }));
  return results(findings, others, notes);
}

/** Each puts `text` in every place that the addon controls. */
export function resultsQuoting(text: string): Results {
  const frames = [{ module: text, offset: 1, function: text, file: text, line: 1 }];
  const all = results(
    [finding('f1', text, { message: text, frames, explanation: { cause: text, mend: text } })],
    [
      entry(`u${text}`, 'unexercised', { refusal: text, configHint: text, signature: text }),
      entry(`s${text}`, 'skipped', { reason: 'deprecated', deprecated: { place: text, message: text } }),
    ],
    [{ id: 'n1', kind: 'slow', function: text, message: text, repro: 'notes/n1/repro.cjs' }],
  );
  all.report.target = { name: text, version: text, path: text };
  return all;
}

const AWKWARD = [
  ...[
    '`',
    '```',
    '|',
    '\\',
    '\n',
    '\r',
    '\t',
    ' ',
    '\0',
    '\x1b[2J',
    '\x9b',
    '\u202e',
    '\u2028',
    '\ud800',
    '\udc00',
  ],
  ...[
    '::error::',
    '##[error]',
    '##vso[x]',
    '#',
    ':',
    '../',
    '/',
    '<img src=x>',
    '</details>',
    '[a](b)',
    '![',
    '*',
    '_',
  ],
  ...['# ', '- ', '1. ', '---', '&lt;', '~~', 'a', 'A', 'con', '.', 'é', '😀'],
];

export const awkwardText = fc
  .array(fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ maxLength: 2 })), { minLength: 1, maxLength: 8 })
  .map((pieces) => pieces.join(''));

/** What a terminal or a CI log would act on. */
export const ACTIVE = /(?!\n)[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]|^\s*::|##\w*\[/mu;
