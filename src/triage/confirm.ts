// A fault counts only once it has recurred in a fresh Node.
import { MEMORY_KINDS } from '../detect/crash/memory-kinds.js';
import { sameFault } from '../detect/crash/same-fault.js';
import type { Program } from '../program/program.js';
import type { FailingProgram } from '../protocol/crash.js';
import type { CrashOutcome } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { omit } from '../support/omit.js';
import { asScript, inFork, inFreshNode } from './attempt.js';
import { isCleanInTurn } from './experiments/in-turn.js';
import { otherDeaths } from './other-death.js';
import { blamedEntry, type Fault } from './verdict.js';
import type { TriageView } from './view.js';

const TRIES = 3;
const MOST_ROUNDS = { calls: 256, workers: 16 };

interface Tally {
  runs: number;
  hits: number;
  output?: string;
}

/** A fault of the call itself, which owes nothing to where memory lies. */
export function seemsSteady({ program, outcome }: FailingProgram): boolean {
  const { phase, record } = outcome.exit;
  const isChancy =
    MEMORY_KINDS.includes(outcome.diagnosis.kind) && !record?.facts?.detector && !outcome.diagnosis.nearNull;
  return phase === 'call' && !program.ending && !program.repeat && !isChancy;
}

/** Such a fault that recurs in a fork needs only one fresh Node. */
export async function isSteady(
  { program, outcome }: FailingProgram,
  reproducer: Reproducer,
): Promise<boolean> {
  if (!seemsSteady({ program, outcome })) return false;
  // A check has seen it in each of many runs.
  if (program.watch?.check) return true;
  for (let run = 1; run < TRIES; run++)
    if (!sameFault('process', outcome, await inFork(reproducer, [program]))) return false;
  return true;
}

async function count(
  run: () => Promise<CrashOutcome | undefined>,
  first: CrashOutcome,
  runs: number,
  tries: number,
) {
  const tally: Tally = { runs: 0, hits: 0 };
  while (tally.runs < (tally.hits > 0 ? runs : tries)) {
    const again = await run();
    tally.runs++;
    if (!sameFault('process', first, again)) continue;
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

/** The program with more rounds, while that is allowed. */
function moreRounds(program: Program): Program | undefined {
  const { workers, repeat = 1 } = program;
  if (workers)
    return workers.rounds < MOST_ROUNDS.workers
      ? { ...program, workers: { ...workers, rounds: 4 * workers.rounds } }
      : undefined;
  return !program.ending && repeat < MOST_ROUNDS.calls
    ? { ...program, tolerant: true, repeat: 8 * repeat }
    : undefined;
}

/** A race is repeated within its script until each run fails, or that stops helping. */
async function steadied(start: Program, first: Tally, tally: (program: Program) => Promise<Tally>) {
  let best = { program: start, tally: first };
  for (let next = moreRounds(start); next && best.tally.hits < best.tally.runs; next = moreRounds(next)) {
    const again = await tally(next);
    if (again.hits * best.tally.runs > best.tally.hits * again.runs) best = { program: next, tally: again };
    else if (again.hits === 0 && best.tally.hits > 0) break;
  }
  return best;
}

export async function confirm(
  { program, outcome }: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
  runs: number,
): Promise<Fault | undefined> {
  // One round of a race may fail each of our few runs, and then pass the user's.
  const isOneRound = runs > 1 && !program.repeat && (await isCleanInTurn({ program, outcome }, reproducer));
  const inRounds =
    isOneRound && (await confirm({ program: moreRounds(program)!, outcome }, reproducer, view, runs));
  if (inRounds) return inRounds;

  const fault = (shown: Program, tally: Tally, plainNode: boolean): Fault => ({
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
  // One run says little of a race.
  const isRace = program.repeat !== undefined || program.workers !== undefined;
  const tallyOf = (run: typeof asScript, tries: number) => (one: Program) =>
    count(() => run(reproducer, one), outcome, isRace ? TRIES : runs, tries);

  if (program.watch ?? needsDetector) {
    // It may kill a plain Node too, and a race is better told that way, however many rounds it takes.
    const mayBePlain = !needsDetector && !program.watch?.check;
    const bare = omit(program, 'watch');
    const raced =
      mayBePlain &&
      program.repeat &&
      (await steadied(bare, await tallyOf(asScript, 1)(bare), tallyOf(asScript, 1)));
    if (
      raced &&
      raced.tally.hits === TRIES &&
      (await failsPlainNode(raced.program, outcome, reproducer, TRIES))
    )
      return fault(raced.program, raced.tally, true);
    const watched = await tallyOf(inFreshNode, TRIES)(program);
    if (watched.hits === 0) return undefined;
    const isPlain =
      mayBePlain &&
      !program.repeat &&
      sameFault('process', outcome, await asScript(reproducer, program)) &&
      (await failsPlainNode(program, outcome, reproducer, 1));
    return fault({ ...program, watch: program.watch ?? {} }, watched, isPlain);
  }
  const isLate = outcome.exit.phase !== 'call' && !program.ending;
  if (runs === 1 && !isRace && !isLate && !program.ending && view.hasProbe && outcome.exit.signal) {
    // A fork has told where it strikes, so the Node in which nothing is hooked can be the only one.
    const shown = omit(program, 'tolerant');
    const plain = await reproducer.run([shown], 'plain-script');
    if (plain.type === 'crash' && plain.exit.signal === outcome.exit.signal)
      return fault(shown, { runs: 1, hits: 1, output: plain.exit.output }, true);
  }
  const variants = [
    omit(program, 'tolerant'),
    { ...program, tolerant: true },
    ...(isLate ? [{ ...program, tolerant: true, repeat: 4 * (program.repeat ?? 5) }] : []),
    ...(program.workers ? [moreRounds({ ...program, tolerant: true }) ?? program] : []),
  ];
  for (const [at, variant] of variants.entries()) {
    const first = await tallyOf(asScript, at === 0 ? TRIES - 1 : 1)(variant);
    if (first.hits === 0) continue;
    const { program: shown, tally } =
      isLate || isRace
        ? await steadied(variant, first, tallyOf(asScript, 1))
        : { program: variant, tally: first };
    return fault(shown, tally, !view.hasProbe || (await failsPlainNode(shown, outcome, reproducer, TRIES)));
  }
  return undefined;
}

/** For a program that does not fail in a fresh Node as it did in a fork. */
export async function confirmOtherDeath(
  failing: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
): Promise<Fault | undefined> {
  for await (const other of otherDeaths(failing, reproducer)) {
    const fault = await confirm(other, reproducer, view, TRIES);
    if (fault) return fault;
  }
  return undefined;
}
