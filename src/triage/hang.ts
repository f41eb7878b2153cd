// Tells a call that never ends from one that was asked for a great deal of work.
import { isNode } from '../detect/crash/node-frames.js';
import { placesOf, withArgument } from '../program/places.js';
import { callsOf, type Program } from '../program/program.js';
import { shrink } from '../program/shrink.js';
import { numberValue, type Value } from '../program/value.js';
import type { FailingProgram } from '../protocol/crash.js';
import type { CrashOutcome } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { asScript, attempt, inFork, inFreshNode } from './attempt.js';
import { lowerSizes, lowerToEdge } from './sizes.js';
import { blamedEntry, draftNote, type Dismissal, type Verdict } from './verdict.js';
import type { Effort, TriageView } from './view.js';

/** Long enough to tell from a quick call, and short enough to try many. */
const BRIEF_MS = 100;
const LIGHTER_MS = 6 * BRIEF_MS;
const LARGE = 1024;
const LONGER = 3;
const MOST_SHRINKING_RUNS = 30;
const FINISHES: Dismissal = { type: 'dismissed', reason: 'finishes in time' };
const LARGE_SIZES: Value[] = [numberValue(2 ** 31 - 1), { kind: 'bigint', value: String(2 ** 31 - 1) }];

const isSame = (one: Program, other: Program) => JSON.stringify(one) === JSON.stringify(other);

/** A size may be what another call returned, such as a time. It can be lowered only once it is written out. */
async function spellOutSizes(
  start: Program,
  isStuck: (program: Program) => Promise<boolean>,
): Promise<Program> {
  let program = start;
  const results = placesOf(callsOf(start).at(-1)?.args ?? []).filter(({ value }) => value.kind === 'ref');
  for (const { spot } of results) {
    for (const size of LARGE_SIZES) {
      const spelt = withArgument(program, spot, size);
      if (!(await isStuck(spelt))) continue;
      program = spelt;
      break;
    }
  }
  return program;
}

/** Another thread may only be parked. It counts while it runs the addon's code, or while the main one waits. */
function isInAddon({ exit: { record }, run }: CrashOutcome, { isTarget }: TriageView): boolean {
  if (!record) return false;
  if (record.mainThread || isTarget(record.frames[0]?.module ?? '')) return true;
  const top = run.samples.find(({ mainThread }) => mainThread)?.frames[0];
  return !top || (top.module !== '' && !isNode(top));
}

export async function examineHang(
  crash: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
  { mayContinue, waitsForSlow }: Effort,
): Promise<Verdict> {
  const brief = reproducer.withTimeout(Math.min(BRIEF_MS, reproducer.timeoutMs));
  const mayRun = (program: Program) => view.mayRun(program);
  const isStuck = async (program: Program) =>
    mayRun(program) && (await attempt(brief, program))?.exit.limit !== undefined;
  const original: Program = { steps: crash.program.steps };
  if (!(await isStuck(original))) return FINISHES;
  // Most calls that the search gave up on were asked for too much, or only need a little longer. Shrinking is dear.
  const lighter = await lowerSizes(original, isStuck, LARGE);
  const patient = reproducer.withTimeout(Math.min(LIGHTER_MS, reproducer.timeoutMs));
  const isOnlySlow = !isSame(lighter, original) && !(await attempt(patient, lighter));
  if (isOnlySlow && !waitsForSlow) return { type: 'dismissed', reason: 'asked for too much' };
  const stopped = await attempt(reproducer, original);
  if (!stopped?.exit.limit) return FINISHES;
  if (isOnlySlow) return slowNote({ program: original, outcome: stopped }, reproducer);

  let runs = 0;
  const firstStuck = async (all: Program[]) => {
    const candidates = all.filter(mayRun);
    runs++;
    const outcome = await inFork(brief, candidates);
    return outcome?.exit.limit ? candidates[outcome.run.index] : undefined;
  };
  const small = await shrink(
    await spellOutSizes(lighter, isStuck),
    firstStuck,
    () => runs < MOST_SHRINKING_RUNS && mayContinue(),
  );
  const program = await lowerSizes(small, isStuck);
  const edge = await lowerToEdge(program, isStuck);
  // Asked again, since a busy machine may have made a quick program seem stuck.
  const endsAtEdge = !isSame(edge, program) && !(await attempt(reproducer, edge)) && (await isStuck(edge));
  const first = { program: original, outcome: stopped };
  return endsAtEdge ? slowNote(first, reproducer) : judgeHang(program, reproducer, view, first);
}

/** `original` is the program that was first stopped, where `program` is a lighter one. */
export async function judgeHang(
  program: Program,
  reproducer: Reproducer,
  view: TriageView,
  original?: FailingProgram,
): Promise<Verdict> {
  const patient = reproducer.withTimeout(LONGER * Math.max(reproducer.timeoutMs, 400));
  // A script does not wait for a kernel that the addon leaves running.
  const onDevice = view.processDetector === 'cuda';
  const outcome = await (onDevice ? inFreshNode(patient, program) : asScript(patient, program));
  if (outcome?.diagnosis.note)
    return draftNote(outcome.diagnosis.note, outcome.diagnosis.message, program, outcome);
  if (outcome?.exit.limit === 'time') {
    const { record } = outcome.exit;
    if (view.hasProbe && !(onDevice ? record : isInAddon(outcome, view)))
      return draftNote(
        'slow',
        "did not finish, but was not in the addon's own code when it was stopped",
        program,
        outcome,
      );
    const message = outcome.diagnosis.message.replace('the time limit', `${patient.timeoutMs / 1000} s`);
    const exit = {
      ...outcome.exit,
      phase: record?.mainThread === false ? ('async' as const) : outcome.exit.phase,
    };
    return {
      type: 'fault',
      program: onDevice ? { ...program, watch: {} } : program,
      outcome: { ...outcome, exit, diagnosis: { ...outcome.diagnosis, message } },
      entry: blamedEntry(program, outcome),
      confirmed: { runs: 1, hits: 1, plainNode: !onDevice },
      callMs: patient.timeoutMs,
    };
  }
  return original ? slowNote(original, reproducer) : FINISHES;
}

function slowNote({ program, outcome }: FailingProgram, { timeoutMs }: Reproducer): Verdict {
  const { note, message } = outcome.diagnosis;
  if (note) return draftNote(note, message, program, outcome);
  const took = `took more than ${timeoutMs / 1000} s, but finishes when it is given longer or asked for less`;
  return draftNote('slow', took, program, outcome);
}
