// A fault counts only once it has recurred in a fresh Node, and is not Node's own.
import type { Program } from '../program/program.js';
import { allCalls, contentsOf } from '../program/walk.js';
import { omit } from '../support/omit.js';
import type { Bench } from '../executor/reproducer.js';
import { isSameKind, MEMORY_KINDS, type Failure } from '../crash/outcome-of.js';
import type { Isolated } from './isolate.js';
import { blamedEntry, LOADING, remark, type Fault, type Verdict } from './verdict.js';

export interface Scrutiny {
  /** How often to run a script that fails the first time. */
  runs: number;
  /** Without it, the addon's functions cannot be muted for a control run. */
  usesNodeApi: boolean;
  isUnsafe(entry: string): boolean;
  isNative(entry: string): boolean;
}

const TRIES = 3;
/** Faults of a kernel whose file and line memcheck can tell. */
const SANITIZER_PLACES = ['cuda-illegal-address', 'cuda-misaligned-address', 'cuda-trap', 'cuda-overrun'];

function recurs(first: Failure, again: Failure | undefined): again is Failure {
  if (!again || again.diagnosis.excuse) return false;
  const [one, other] = [first.diagnosis, again.diagnosis];
  // Where a stray pointer faults depends on the heap's layout, which differs in a fresh process.
  return one.site === other.site || (isSameKind(one.kind, other.kind) && MEMORY_KINDS.includes(one.kind));
}

async function count(run: () => Promise<Failure | undefined>, first: Failure, runs: number, tries: number) {
  const tally = { runs: 0, hits: 0, output: undefined as string | undefined };
  while (tally.runs < (tally.hits > 0 ? runs : tries)) {
    const again = await run();
    tally.runs++;
    if (!recurs(first, again)) continue;
    tally.hits++;
    tally.output = again.death.output;
  }
  return tally;
}

export async function confirm(
  { program, failure }: Isolated,
  bench: Bench,
  runs: number,
): Promise<Fault | undefined> {
  const fault = (shown: Program, tally: Awaited<ReturnType<typeof count>>, plainNode: boolean): Fault => ({
    type: 'fault',
    program: shown,
    failure: {
      ...failure,
      death: { ...failure.death, output: tally.output ?? '' },
    },
    entry: blamedEntry(shown, failure),
    confirmed: { runs: tally.runs, hits: tally.hits, plainNode },
    callMs: bench.callMs,
  });

  const { standing } = bench.grounds;
  const needsStanding =
    !program.ending &&
    (standing === 'cuda'
      ? failure.diagnosis.kind.startsWith('cuda-')
      : standing !== undefined && program.steps.length > 0);
  if (program.watch ?? needsStanding) {
    const watched = await count(() => bench.watched(program), failure, runs, TRIES);
    if (watched.hits === 0) return undefined;
    // It may kill a plain Node too, but only one that does so every time can go without its detector.
    const plain =
      needsStanding || program.watch?.check
        ? undefined
        : await count(() => bench.script(program), failure, 2, 1);
    return fault({ ...program, watch: program.watch ?? {} }, watched, plain?.hits === 2);
  }
  const isLate = failure.death.phase !== 'call' && !program.ending;
  const variants = [
    omit(program, 'tolerant'),
    { ...program, tolerant: true },
    ...(isLate ? [{ ...program, tolerant: true, repeat: 4 * (program.repeat ?? 5) }] : []),
  ];
  for (const [at, variant] of variants.entries()) {
    const tally = await count(() => bench.script(variant), failure, runs, at === 0 ? TRIES - 1 : 1);
    if (tally.hits > 0) return fault(variant, tally, true);
  }
  return undefined;
}

async function isNodesOwn(
  { program, failure, entry }: Fault,
  bench: Bench,
  usesNodeApi: boolean,
): Promise<boolean> {
  const { record, phase } = failure.death;
  const isOnStack = record?.frames.some(({ module }) => bench.grounds.isTarget(module));
  if (!record || isOnStack || record.facts?.native || record.facts?.detector || phase === 'load')
    return false;
  if (usesNodeApi && program.steps.length > 0) return recurs(failure, await bench.script(program, true));
  return (
    phase === 'call' &&
    failure.run.entry === entry &&
    ['assertion', 'fatal-error'].includes(failure.diagnosis.kind)
  );
}

/** A canary before a view lies in its ArrayBuffer, all of which JavaScript may write. */
function mayBeJavaScripts({ program, failure }: Fault, scrutiny: Scrutiny): boolean {
  const { detector, fault, offset } = failure.death.record?.facts ?? {};
  if (detector !== 'arguments' || fault !== 'canary' || Number(offset) >= 0) return false;
  const hasPrefix = contentsOf(program.steps).values.some((value) => value.kind === 'bytes' && value.offset);
  return hasPrefix && !allCalls(program.steps).every(({ entry }) => scrutiny.isNative(entry));
}

/** The fault, or the note that it turns out to be. */
export async function scrutinise(fault: Fault, bench: Bench, scrutiny: Scrutiny): Promise<Verdict> {
  const { program, failure } = fault;
  const { kind, message } = failure.diagnosis;
  const note = (noteKind: string, why: string) =>
    remark(noteKind, `${kind}: ${message}. ${why}`, program, failure);
  if (mayBeJavaScripts(fault, scrutiny)) return { type: 'known' };
  const isMemory = MEMORY_KINDS.includes(kind) || kind.startsWith('cuda-');
  if (isMemory && scrutiny.isUnsafe(fault.entry)) return note('unsafe', 'The entry is marked as unsafe.');
  const detaches = contentsOf(program.steps).steps.some(({ op }) => op === 'detach' || op === 'resize');
  if (isMemory && detaches && failure.death.phase === 'async')
    return note('detached-during-async', 'Node-API cannot pin a buffer while async work uses it.');
  // With its functions muted the addon is still loaded, which may be all that it takes.
  const loadAlone =
    program.ending && program.steps.length > 0 ? { steps: [], ending: program.ending } : undefined;
  if (loadAlone && (await bench.script(loadAlone))?.diagnosis.site === failure.diagnosis.site)
    return { ...fault, program: loadAlone, entry: LOADING };
  if (await isNodesOwn(fault, bench, scrutiny.usesNodeApi))
    return note('node-abort', 'Node ends like this without the addon too.');
  if (!SANITIZER_PLACES.includes(kind) || failure.devicePlace) return fault;
  return {
    ...fault,
    failure: { ...failure, devicePlace: (await bench.sanitized([program], 'memcheck'))?.devicePlace },
  };
}
