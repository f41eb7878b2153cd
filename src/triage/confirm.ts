// A fault counts only once it has recurred in a fresh Node.
import { isSameKind, MEMORY_KINDS } from '../crash/memory-kinds.js';
import type { Program } from '../program/program.js';
import type { FailingProgram } from '../protocol/crash.js';
import type { CrashOutcome } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { omit } from '../support/omit.js';
import { asScript, inFork, inFreshNode } from './attempt.js';
import { blamedEntry, type Fault } from './verdict.js';
import type { TriageView } from './view.js';

const TRIES = 3;

export function recurs(first: CrashOutcome, again: CrashOutcome | undefined): again is CrashOutcome {
  if (!again || again.diagnosis.excuse) return false;
  const [one, other] = [first.diagnosis, again.diagnosis];
  // Where a wild pointer faults depends on the heap's layout, which differs in a fresh process.
  return one.site === other.site || (isSameKind(one.kind, other.kind) && MEMORY_KINDS.includes(one.kind));
}

/** A fault of the call itself that recurs in a fork, and owes nothing to where memory lies, needs only one fresh Node. */
export async function isSteady(
  { program, outcome }: FailingProgram,
  reproducer: Reproducer,
): Promise<boolean> {
  const { phase, record } = outcome.exit;
  const isChancy =
    MEMORY_KINDS.includes(outcome.diagnosis.kind) && !record?.facts?.detector && !outcome.diagnosis.nearNull;
  if (phase !== 'call' || program.ending || program.repeat || isChancy) return false;
  for (let run = 1; run < TRIES; run++)
    if (!recurs(outcome, await inFork(reproducer, [program]))) return false;
  return true;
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

/** Whether the script also ends a Node in which nothing is hooked. Such a Node leaves no site to compare. */
async function failsPlainNode(program: Program, first: CrashOutcome, reproducer: Reproducer, tries: number) {
  for (let run = 0; run < tries; run++) {
    const outcome = await reproducer.run([program], 'plain-script');
    const isAlike =
      outcome.type === 'crash' && (outcome.exit.signal === undefined) === (first.exit.signal === undefined);
    if (isAlike) return true;
  }
  return false;
}

export async function confirm(
  { program, outcome }: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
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
    callMs: reproducer.timeoutMs,
  });

  const { processDetector } = view;
  const needsDetector =
    !program.ending &&
    (processDetector === 'cuda'
      ? outcome.diagnosis.kind.startsWith('cuda-')
      : processDetector !== undefined && program.steps.length > 0);
  if (program.watch ?? needsDetector) {
    const watched = await count(() => inFreshNode(reproducer, program), outcome, runs, TRIES);
    if (watched.hits === 0) return undefined;
    // It may kill a plain Node too, but only one that does so every time can go without its detector.
    const plain =
      needsDetector || program.watch?.check
        ? undefined
        : await count(() => asScript(reproducer, program), outcome, 1, 1);
    const isPlain = plain?.hits === 1 && (await failsPlainNode(program, outcome, reproducer, 1));
    return fault({ ...program, watch: program.watch ?? {} }, watched, isPlain);
  }
  const isLate = outcome.exit.phase !== 'call' && !program.ending;
  const variants = [
    omit(program, 'tolerant'),
    { ...program, tolerant: true },
    ...(isLate ? [{ ...program, tolerant: true, repeat: 4 * (program.repeat ?? 5) }] : []),
  ];
  for (const [at, variant] of variants.entries()) {
    const tally = await count(() => asScript(reproducer, variant), outcome, runs, at === 0 ? TRIES - 1 : 1);
    if (tally.hits === 0) continue;
    return fault(
      variant,
      tally,
      !view.hasProbe || (await failsPlainNode(variant, outcome, reproducer, TRIES)),
    );
  }
  return undefined;
}
