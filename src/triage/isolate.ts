// Finds one program that fails by itself as the crash did.
import { sharperWatch } from '../detect/checks/memory/guard-faults.js';
import { isFoundByTrial } from '../detect/checks/registry.js';
import { sameFault } from '../detect/crash/same-fault.js';
import { programsOf } from '../mutate/programs.js';
import { withPrologue } from '../mutate/slice.js';
import { GUARDED, type Program } from '../program/program.js';
import { joinPrograms } from '../program/walk.js';
import type { Crash, FailingProgram } from '../protocol/crash.js';
import { crashOf, type CrashOutcome } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { omit } from '../support/omit.js';
import { attempt, inFork } from './attempt.js';
import { otherDeaths } from './other-death.js';
import { relinked } from './relink.js';

const MOST_JOINED = 24;
const ROUNDS = 30;
/** A count or a table that fills needs many calls. Beyond the `usual` rounds, only quick calls get more. */
const MANY_ROUNDS = { usual: 1000, most: 2 ** 17, factor: 8, usualMs: 8000, moreMs: 500 };

const collected = (program: Program): Program => ({ ...program, steps: [...program.steps, { op: 'gc' }] });

async function failingAlike(
  crash: Crash,
  reproducer: Reproducer,
  mayContinue: () => boolean,
  level: 'kind' | 'site',
): Promise<FailingProgram | undefined> {
  const { kind } = crash.outcome.diagnosis;
  const isLike = (outcome: CrashOutcome | undefined) => sameFault(level, crash.outcome, outcome);

  async function firstOf(programs: Program[]): Promise<FailingProgram | undefined> {
    for (const [at, program] of programs.entries()) {
      if (at > 0 && !mayContinue()) break;
      const outcome = await attempt(reproducer, program);
      if (
        outcome &&
        !outcome.exit.limit &&
        (isLike(outcome) || (level === 'kind' && program === crash.program))
      )
        return { program, outcome };
    }
    return undefined;
  }

  /** In case each call leaves a little behind. */
  async function repeated(program: Program): Promise<FailingProgram | undefined> {
    for (let repeat = ROUNDS; repeat <= MANY_ROUNDS.most && mayContinue(); repeat *= MANY_ROUNDS.factor) {
      const ended = await reproducer.run([{ ...program, repeat }], 'fork');
      const outcome = crashOf(ended);
      const isSame = repeat === ROUNDS ? isLike(outcome) : sameFault('site', crash.outcome, outcome);
      if (outcome)
        return isSame && !outcome.exit.limit ? { program: { ...program, repeat }, outcome } : undefined;
      const mostMs = repeat < MANY_ROUNDS.usual ? MANY_ROUNDS.usualMs : MANY_ROUNDS.moreMs;
      if (ended.run.milliseconds * MANY_ROUNDS.factor > mostMs) break;
    }
    return undefined;
  }

  const { slice, history, before = [] } = crash;
  // A check repeats its program and collects garbage, which may bring out a fault of another kind.
  const isIncidental = crash.program.watch?.check && !isFoundByTrial(kind);
  const program = isIncidental ? omit(crash.program, 'watch') : crash.program;
  if (program.ending) {
    const { workers } = program;
    // A finalizer that fails at exit most often fails in a collection too, which is the plainer case.
    const plainer = [collected(omit(omit(program, 'workers'), 'ending'))];
    // Work that is pending for certain needs no luck.
    if (workers?.end === 'idle' || workers?.end === 'busy')
      plainer.push({ ...program, workers: { count: 1, rounds: 1, end: 'pending' } });
    for (const other of plainer) {
      const outcome = await attempt(reproducer, other);
      if (sameFault('site', crash.outcome, outcome)) return { program: other, outcome };
    }
    return firstOf([
      program,
      workers ? { ...program, workers: { ...workers, rounds: 4 * workers.rounds } } : program,
    ]);
  }
  const alone = await firstOf([program, collected(program)]);
  const withIds = alone ? [] : relinked(program, crash.makers ?? []);
  const linked = withIds.length > 0 ? await inFork(reproducer, withIds) : undefined;
  const byId =
    sameFault('site', crash.outcome, linked) && (await firstOf(withIds.slice(linked.run.index).slice(0, 1)));
  if (byId) return byId;
  if (!alone && isIncidental)
    return (await firstOf([{ ...collected(program), repeat: ROUNDS }])) ?? repeated(program);
  if (alone || !(slice ?? history ?? before[0]) || !mayContinue()) return alone;

  async function afterOthers(): Promise<FailingProgram | undefined> {
    const joined =
      before.length > 0 ? [collected({ ...joinPrograms([...before, program]), watch: program.watch })] : [];
    return (await firstOf(joined)) ?? repeated(program);
  }

  if (!slice) {
    const told = history?.() ?? [];
    const isLate = crash.outcome.exit.phase !== 'call';
    return (
      (await firstOf(isLate ? told.map(collected) : told)) ?? (mayContinue() ? afterOthers() : undefined)
    );
  }
  const { prologue } = slice;
  const end = Math.min(crash.outcome.run.index + 1, slice.count);
  const fails = async (from: number, count: number) =>
    isLike(
      crashOf(
        await reproducer.rerun({
          ...slice,
          from,
          count,
          calls: 2 ** 30,
          milliseconds: undefined,
          yields: false,
          collect: true,
        }),
      ),
    );
  if (!(await fails(0, end))) return afterOthers();

  // The shortest run of programs that fails: first its end, then its start.
  const bisect = async (good: number, bad: number, isBad: (at: number) => Promise<boolean>) => {
    while (Math.abs(bad - good) > 1 && mayContinue()) {
      const middle = Math.floor((good + bad) / 2);
      if (await isBad(middle)) bad = middle;
      else good = middle;
    }
    return bad;
  };
  const count = await bisect(0, end, (at) => fails(0, at));
  const from = await bisect(count, 0, (at) => fails(at, count));
  const programAt = programsOf(slice);
  const [first, last] = [programAt(from).program, programAt(count - 1).program];
  const join = (programs: Program[]) => ({ ...joinPrograms(programs), watch: first.watch ?? last.watch });
  const all =
    count - from <= MOST_JOINED
      ? Array.from({ length: count - from }, (_, at) => programAt(from + at).program)
      : [];
  // Damage that shows late is best caught where it is done.
  const guarded = [first, last].map((one): Program => ({ ...one, watch: GUARDED }));
  const suspects = [
    ...(slice.guards.heap && kind === 'heap-corruption' ? guarded.map(collected) : []),
    collected(last),
    collected(first),
    collected(join([first, last])),
    ...(all.length > 2 ? [collected(join(all))] : []),
    { ...collected(first), repeat: ROUNDS },
  ];
  const suspect = await firstOf(suspects.map((one) => withPrologue(prologue, one)));
  return suspect ?? (from < count - ROUNDS ? repeated(withPrologue(prologue, last)) : undefined);
}

export async function isolate(
  crash: Crash,
  reproducer: Reproducer,
  mayContinue: () => boolean,
  isGlance = false,
): Promise<FailingProgram | undefined> {
  const alike = await failingAlike(crash, reproducer, () => !isGlance && mayContinue(), 'kind');
  // What a guard caught may need the earlier programs, without which this one only meets a null pointer.
  const isOther = crash.outcome.exit.record?.facts?.detector && alike?.outcome.diagnosis.nearNull;
  const exact = isOther ? await failingAlike(crash, reproducer, mayContinue, 'site') : undefined;
  if (alike || isGlance) return exact ?? alike;
  for await (const other of otherDeaths(crash, reproducer)) return other;
  return undefined;
}

/** A damaged canary shows that something wrote there. With a guard page in its place, the writer is caught. */
export async function sharpen(isolated: FailingProgram, reproducer: Reproducer): Promise<FailingProgram> {
  const { program, outcome } = isolated;
  const watch = program.watch && outcome.exit.record && sharperWatch(program.watch, outcome.exit.record);
  const sharper = watch && (await attempt(reproducer, { ...program, watch }));
  return sharper?.diagnosis.kind === outcome.diagnosis.kind
    ? { program: { ...program, watch }, outcome: sharper }
    : isolated;
}
