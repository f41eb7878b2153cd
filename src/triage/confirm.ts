// A fault counts only once it has recurred in a fresh Node, and is not Node's own.
import type { Program } from '../program/program.js';
import { allCalls, contentsOf } from '../program/walk.js';
import { omit } from '../support/omit.js';
import type { Reproducer } from '../executor/reproducer.js';
import { isSameKind, MEMORY_KINDS, type CrashOutcome } from '../crash/outcome-of.js';
import type { Isolated } from './isolate.js';
import { blamedEntry, LOADING, draftNote, type Fault, type Verdict } from './verdict.js';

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

function recurs(first: CrashOutcome, again: CrashOutcome | undefined): again is CrashOutcome {
  if (!again || again.diagnosis.excuse) return false;
  const [one, other] = [first.diagnosis, again.diagnosis];
  // Where a wild pointer faults depends on the heap's layout, which differs in a fresh process.
  return one.site === other.site || (isSameKind(one.kind, other.kind) && MEMORY_KINDS.includes(one.kind));
}

async function count(
  run: () => Promise<CrashOutcome | undefined>,
  first: CrashOutcome,
  runs: number,
  tries: number,
) {
  const tally = { runs: 0, hits: 0, output: undefined as string | undefined };
  while (tally.runs < (tally.hits > 0 ? runs : tries)) {
    const again = await run();
    tally.runs++;
    if (!recurs(first, again)) continue;
    tally.hits++;
    tally.output = again.exit.output;
  }
  return tally;
}

export async function confirm(
  { program, outcome }: Isolated,
  reproducer: Reproducer,
  runs: number,
): Promise<Fault | undefined> {
  const fault = (shown: Program, tally: Awaited<ReturnType<typeof count>>, plainNode: boolean): Fault => ({
    type: 'fault',
    program: shown,
    outcome: {
      ...outcome,
      exit: { ...outcome.exit, output: tally.output ?? '' },
    },
    entry: blamedEntry(shown, outcome),
    confirmed: { runs: tally.runs, hits: tally.hits, plainNode },
    callMs: reproducer.callMs,
  });

  const { standing } = reproducer.context;
  const needsStanding =
    !program.ending &&
    (standing === 'cuda'
      ? outcome.diagnosis.kind.startsWith('cuda-')
      : standing !== undefined && program.steps.length > 0);
  if (program.watch ?? needsStanding) {
    const watched = await count(() => reproducer.watched(program), outcome, runs, TRIES);
    if (watched.hits === 0) return undefined;
    // It may kill a plain Node too, but only one that does so every time can go without its detector.
    const plain =
      needsStanding || program.watch?.check
        ? undefined
        : await count(() => reproducer.script(program), outcome, 2, 1);
    return fault({ ...program, watch: program.watch ?? {} }, watched, plain?.hits === 2);
  }
  const isLate = outcome.exit.phase !== 'call' && !program.ending;
  const variants = [
    omit(program, 'tolerant'),
    { ...program, tolerant: true },
    ...(isLate ? [{ ...program, tolerant: true, repeat: 4 * (program.repeat ?? 5) }] : []),
  ];
  for (const [at, variant] of variants.entries()) {
    const tally = await count(() => reproducer.script(variant), outcome, runs, at === 0 ? TRIES - 1 : 1);
    if (tally.hits > 0) return fault(variant, tally, true);
  }
  return undefined;
}

async function isNodesOwn(
  { program, outcome, entry }: Fault,
  reproducer: Reproducer,
  usesNodeApi: boolean,
): Promise<boolean> {
  const { record, phase } = outcome.exit;
  const isOnStack = record?.frames.some(({ module }) => reproducer.context.isTarget(module));
  if (!record || isOnStack || record.facts?.native || record.facts?.detector || phase === 'load')
    return false;
  if (usesNodeApi && program.steps.length > 0) return recurs(outcome, await reproducer.script(program, true));
  return (
    phase === 'call' &&
    outcome.run.entry === entry &&
    ['assertion', 'fatal-error'].includes(outcome.diagnosis.kind)
  );
}

/** A canary before a view lies in its ArrayBuffer, all of which JavaScript may write. */
function mayBeJavaScripts({ program, outcome }: Fault, scrutiny: Scrutiny): boolean {
  const { detector, fault, offset } = outcome.exit.record?.facts ?? {};
  if (detector !== 'arguments' || fault !== 'canary' || Number(offset) >= 0) return false;
  const hasPrefix = contentsOf(program.steps).values.some((value) => value.kind === 'bytes' && value.offset);
  return hasPrefix && !allCalls(program.steps).every(({ entry }) => scrutiny.isNative(entry));
}

/** The fault, or the note that it turns out to be. */
export async function ruleOutFalseAlarms(
  fault: Fault,
  reproducer: Reproducer,
  scrutiny: Scrutiny,
): Promise<Verdict> {
  const { program, outcome } = fault;
  const { kind, message } = outcome.diagnosis;
  const note = (noteKind: string, why: string) =>
    draftNote(noteKind, `${kind}: ${message}. ${why}`, program, outcome);
  if (mayBeJavaScripts(fault, scrutiny)) return { type: 'known' };
  const isMemory = MEMORY_KINDS.includes(kind) || kind.startsWith('cuda-');
  if (isMemory && scrutiny.isUnsafe(fault.entry)) return note('unsafe', 'The entry is marked as unsafe.');
  const detaches = contentsOf(program.steps).steps.some(({ op }) => op === 'detach' || op === 'resize');
  if (isMemory && detaches && outcome.exit.phase === 'async')
    return note('detached-during-async', 'Node-API cannot pin a buffer while async work uses it.');
  // With its functions muted the addon is still loaded, which may be all that it takes.
  const loadAlone =
    program.ending && program.steps.length > 0 ? { steps: [], ending: program.ending } : undefined;
  if (loadAlone && (await reproducer.script(loadAlone))?.diagnosis.site === outcome.diagnosis.site)
    return { ...fault, program: loadAlone, entry: LOADING };
  if (await isNodesOwn(fault, reproducer, scrutiny.usesNodeApi))
    return note('node-abort', 'Node ends like this without the addon too.');
  if (!SANITIZER_PLACES.includes(kind) || outcome.devicePlace) return fault;
  return {
    ...fault,
    outcome: { ...outcome, devicePlace: (await reproducer.sanitized([program], 'memcheck'))?.devicePlace },
  };
}
