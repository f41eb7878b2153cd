import fc from 'fast-check';
import { numberCauses } from '../../src/report/rank.js';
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
      findings: numberCauses(findings),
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

/** Puts `text` in every place that the addon, or a baseline file, controls. */
export function resultsQuoting(text: string): Results {
  const frames = [{ module: text, offset: 1, function: text, file: text, line: 1 }];
  const quoting = { message: text, frames, stacks: [{ title: text, frames }], nativeFunction: `n${text}` };
  const all = results(
    [
      finding('f1', text, { ...quoting, explanation: { cause: text, mend: text }, detector: text }),
      finding('f2', text, { ...quoting, kind: text, state: 'accepted', acceptedBecause: text }),
    ],
    [
      entry(`u${text}`, 'unexercised', { refusal: text, configHint: text, signature: text, blocks: 1 }),
      entry(`s${text}`, 'skipped', { reason: 'deprecated', deprecated: { place: text, message: text } }),
      entry(`t${text}`, 'untested', { reason: text }),
    ],
    [{ id: 'n1', kind: 'slow', function: text, message: text, repro: 'notes/n1/repro.cjs' }],
  );
  const { report } = all;
  report.functions[0]!.declaredAt = { file: text, line: 1 };
  report.target = { name: text, version: text, path: text };
  report.environment.binaries = [{ path: text, sha256: 'ab' }];
  report.environment.gpu = { name: text, driver: text };
  const counts = { reached: 1, total: 2 };
  const binary = { path: text, ...counts, estimated: false, codeBytes: 9, measuredBytes: 9 };
  report.coverage = {
    blocks: 1,
    timeline: [{ seconds: 1, blocks: 1 }],
    growing: true,
    binaries: [{ ...binary, files: [{ file: text, ...counts }] }],
    unmeasured: [{ path: text, reason: text }],
    unreached: [
      {
        blocks: 1,
        branch: { module: text, offset: 1, function: text, file: text, line: 1 },
        entry: { name: text, surface: 'native' },
        stoppedBy: 'branch',
        compares: [text],
        obstacle: text,
      },
    ],
  };
  report.baseline = { file: text, entries: [{ function: text, kind: text, state: 'mended', reason: text }] };
  return all;
}

export const DECODER_SOURCE = `#include <napi.h>

Napi::Value Decoder::Row(const Napi::CallbackInfo& info) {
  uint32_t row = info[0].As<Napi::Number>();
  for (size_t x = 0; x < width_; x += 16) {
    ::Store16(out_ + x, Load16(pixels_ + row * width_ + x));
  }
  return Napi::Buffer<uint8_t>::Copy(info.Env(), out_, width_);
}

void Decoder::Open() {
  out_ = static_cast<uint8_t*>(malloc(width_));
}
`;

/** A night against a baseline, with coverage. Its frames lie in `DECODER_SOURCE`, as src/decoder.cc. */
export function nightlyResults(): Results {
  const at = (name: string, line: number) => ({
    module: 'a.node',
    offset: line,
    function: name,
    file: 'src/decoder.cc',
    line,
  });
  const all = results(
    [
      finding('a1', 'resize', {
        group: 'throw',
        kind: 'abort',
        message: 'SIGABRT',
        frames: [],
        explanation: null,
      }),
      finding('a2', 'crop', {
        group: 'throw',
        kind: 'abort',
        message: 'SIGABRT',
        frames: [],
        explanation: null,
      }),
      finding('b1', 'peek', { state: 'accepted', acceptedBecause: 'unchecked by design' }),
      finding('c1', 'Decoder#row', {
        kind: 'heap-overrun',
        message: 'wrote 1 byte past a block of 363 bytes',
        access: 'write',
        reach: 'public',
        detector: 'guarded-heap',
        explanation: null,
        frames: [at('Decoder::Row', 6)],
        stacks: [{ title: 'allocated', frames: [at('Decoder::Open', 12)] }],
        confirmed: { runs: 3, hits: 3, plainNode: false },
      }),
    ],
    [
      entry('open', 'passed', { blocks: 412 }),
      entry('loadProfile', 'unexercised', { refusal: 'expected a Profile', configHint: 'loadProfile: {}' }),
      entry('upload', 'untested', { reason: 'no GPU' }),
      entry('initGL', 'skipped', { reason: 'deprecated', deprecated: { place: 'index.d.ts:41' } }),
    ],
    [{ id: 'n1', kind: 'slow', function: 'open', message: 'took 3 s', repro: 'notes/n1/repro.cjs' }],
  );
  const timeline = [200, 310, 380, 395, 412].map((blocks, index) => ({ seconds: 1 + index * 7, blocks }));
  all.report.coverage = { blocks: 412, timeline, growing: true };
  all.report.baseline = {
    file: 'baseline.json',
    entries: [
      { function: 'peek', kind: 'segfault', state: 'still-there', reason: 'unchecked by design' },
      { function: 'flip', kind: 'hang', state: 'mended', reason: null },
    ],
  };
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
  ...['"', "'", '</script>', '<!--', ']]>', '\uffff', '{0}', '[a](1)', '##', '[', '\x85', '::add-mask::'],
];

export const awkwardText = fc
  .array(fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ maxLength: 2 })), { minLength: 1, maxLength: 8 })
  .map((pieces) => pieces.join(''));

/** What a terminal or a CI log would act on. */
export const ACTIVE = /(?!\n)[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]|^\s*::|##\w*\[/mu;
