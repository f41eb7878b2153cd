// A fork server runs the child's own code once, on a function of its own, so that no child has to compile it.
import type { Seed, Slice } from '../mutate/slice.js';
import type { Job } from '../protocol/jobs.js';
import { HEAD_WORDS } from '../protocol/journal-layout.js';
import type { Entry } from '../program/entry.js';
import type { Call } from '../program/program.js';
import type { Slot } from '../program/shape.js';
import type { Instruments, Prepared } from './instruments.js';
import type { Child } from './start.js';
import { collector } from './waiter.js';
import { withContent } from '../program/text.js';
import { stringValue } from '../program/value.js';

const PROGRAMS = 200;
const DOCUMENT = 'a(1, "b") { c: 2px; <d e="f">[g]</d> }';
const EMPTY_BUFFER = { kind: 'bytes', view: 'Buffer', length: 0, fill: '' } as const;

function rehearse(first: unknown): object {
  if (typeof first !== 'number') throw new TypeError('the first argument must be a number');
  return { first };
}

function rehearsal(): Slice {
  const entry: Entry = {
    name: 'rehearse',
    kind: 'function',
    module: 0,
    path: [],
    key: 'rehearse',
    native: false,
  };
  const holder = { kind: 'export' as const, module: 0, path: [] };
  const call: Call = {
    op: 'call',
    id: 0,
    entry: entry.name,
    access: 'call',
    holder,
    key: entry.key,
    args: [
      { kind: 'number', value: 1 },
      withContent(EMPTY_BUFFER, DOCUMENT),
      { kind: 'object', fields: [{ key: 'a', value: stringValue(DOCUMENT) }] },
    ],
  };
  const handles = [{ id: 0, type: 'result' }];
  const seed: Seed = { steps: [call], handles, call: { ...call, id: 1 }, accepted: true, weight: 1 };
  const params: Slot[] = [{ shapes: [{ type: 'number' }] }, { shapes: [] }];
  const pool = { numbers: [], strings: [], bigints: [], anything: [] };
  return {
    ...{ seed: 1, from: 0, count: PROGRAMS, calls: 2 ** 30, slowMs: 2 ** 30, yields: false, collect: false },
    fixed: [],
    focus: { entry, params, givesPromise: false, callsBack: false, receivers: [] },
    seeds: [seed, { ...seed, accepted: false, advice: { families: ['bytes'], numbers: [4], words: ['a'] } }],
    recipes: { result: [{ steps: [call], handles }] },
    moves: [],
    dictionary: {
      pool,
      numbers: [],
      words: [],
      tokens: [],
      comparisons: [],
      data: [],
      documents: [],
      exports: [],
    },
    // Paths would be made on disk, and the others take long.
    avoid: ['0', '1', '2', '2.a', '3'].flatMap((place) =>
      ['string path', 'function done', 'string larger', 'bytes larger'].map((trait) => `${place} ${trait}`),
    ),
    overloads: {},
    guards: { bytes: false, heap: false },
    known: [],
    saturated: false,
  };
}

/**
 * `work` is all that a child does with its turn. One function left out would have each child page in V8's compilers.
 * The instruments stay idle, since the rehearsal asks for no guards and calls nothing of the target.
 */
export async function warmUp(
  child: Child,
  instruments: Instruments,
  work: (child: Child, target: Prepared) => Promise<void>,
): Promise<void> {
  const trace = 'napi_get_value_double 1 0 0 \n';
  let job: Job;
  const journal = {
    ...child.journal,
    words: new Uint32Array(HEAD_WORDS),
    send: (message: object) => !!JSON.stringify(message),
    noteTurn: () => undefined,
    readOrder: (): unknown => (child.journal.readOrder(), JSON.parse(JSON.stringify(job))),
    readTrace: () => trace,
  };
  const launch = {
    ...child.launch,
    moduleSet: { ...child.launch.moduleSet, config: undefined },
    classes: [],
  };
  const coverage = instruments.coverage && { ...instruments.coverage, sync: () => undefined };
  const [slice, names] = [rehearsal(), ['rehearse']];
  const lanes = [{ ...slice, milliseconds: 2 * PROGRAMS, boldness: 0.5, closes: false }];
  const loop = { seed: 1, calls: 2 ** 30, callMs: 1, guardsBytes: false, heapShare: 0, constants: [], lanes };
  const jobs: Job[] = [
    { type: 'slice', slice, names },
    // The clock of a counted loop leaves a burst time only if calls cost little.
    { type: 'loop', loop: { ...loop, bursts: false }, names },
    { type: 'loop', loop: { ...loop, bursts: true, callMs: 0.05, calls: 2 * PROGRAMS }, names },
  ];
  for (job of jobs) {
    await work(
      { ...child, journal, launch },
      { modules: [{ rehearse }], instruments: { ...instruments, coverage } },
    );
  }
  // Children then start with little to copy in their first collection.
  collector()();
}
