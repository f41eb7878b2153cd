// Learns from what a slice left behind.
import type { Gain } from '../coverage/coverage.js';
import { featuresOf } from '../generate/features.js';
import { programsOf, type Generated } from '../generate/programs.js';
import type { Random } from '../generate/random.js';
import { sizeOf, type Seed, type Slice } from '../generate/slice.js';
import type { Observation } from '../protocol/messages.js';
import { decodeTrace } from '../protocol/trace.js';
import { adviceIn } from '../learn/advice.js';
import type { Call, Step } from '../program/program.js';
import { unwaited } from '../program/shrink.js';
import { rewriteCall, usedIds } from '../program/walk.js';
import type { Run } from '../executor/run.js';
import type { Arena } from './surface-state.js';
import { queueFollowUps } from './seeds/follow-ups.js';
import type { Subject } from './entry-state.js';

const SURVIVORS_SAMPLED = 12;
/** A sampled survivor stands for others like it, but not for so many that a rare trigger is drowned. */
const MOST_STOOD_FOR = 3;
const SLICES_OF_A_STRUGGLE = 3;
const MOST_UNCHECKED = 24;

export interface Lesson {
  arena: Arena;
  subject: Subject;
  slice: Slice;
  run: Run;
  random: Random;
}

/** The call as later programs should make it. */
function settled(call: Call, { gavePromise, calledBack, refusal }: Observation): Call {
  const plain = rewriteCall(call, {
    value: (value) => (value.kind === 'proxy' && value.target.kind === 'object' ? value.target : value),
  });
  if (call.wait === 'callback') return calledBack || refusal !== undefined ? plain : unwaited(plain);
  return gavePromise ? { ...plain, wait: 'promise' } : plain;
}

function notePassed(
  arena: Arena,
  { signature }: Subject,
  steps: Step[],
  call: Call,
  accepted: boolean,
): void {
  arena.objects.argumentTypes(steps, call).forEach((type, position) => {
    if (type !== undefined) signature.handles.notePassed(position, type, accepted);
  });
}

/** True if it was news. */
function observe(
  { arena, subject, random }: Lesson,
  { program, focus }: Generated,
  observation: Observation,
): boolean {
  const { signature, seeds } = subject;
  const { refusal, keys, newCode } = observation;
  const frontier = observation.trace ? signature.noteTrace(decodeTrace(observation.trace)) : undefined;
  for (const path of observation.reads) signature.noteRead(path);
  subject.givesPromise ||= observation.gavePromise;
  subject.callsBack ||= observation.calledBack;
  if (
    !focus ||
    focus !== program.steps.at(-1) ||
    program.steps.some(({ op }) => op === 'gc' || op === 'stall')
  )
    return newCode;

  const steps = program.steps.slice(0, -1);
  const names = signature.params.map(({ name }) => name);
  const advice = refusal === undefined ? undefined : adviceIn(refusal, names, arena.constants);
  const made = arena.objects.withoutUnmade(steps, focus, observation.scalars);
  const call = settled({ ...made, args: made.args.slice(0, signature.mostArguments) }, observation);
  const seed: Seed = {
    steps,
    call,
    handles: arena.objects.handlesOf(steps),
    accepted: refusal === undefined,
    weight: 1,
    refusal,
    advice,
    frontier: frontier ?? observation.reads.at(-1),
  };
  for (const number of advice?.numbers ?? []) signature.mentioned.add(number);
  if (seed.accepted) notePassed(arena, subject, steps, call, true);
  // A call that survives a handle of the wrong type is luck, and nothing to build on.
  if (arena.takesForeignHandle(program)) return false;
  const isNews = newCode || keys.some((key) => !seeds.known.has(key));
  if (!seeds.add(seed, sizeOf(program), keys, newCode)) return false;
  if (isNews) subject.unchecked = [...subject.unchecked.slice(-MOST_UNCHECKED), seed];
  subject.words.add(advice?.words ?? []);
  subject.numbers.add(advice?.numbers ?? []);
  if (!seed.accepted) return isNews;

  if (!call.self) signature.noteAccepted(call.args, (value) => arena.objects.typeOf(value, seed.handles));
  if (observation.native !== undefined) subject.natives.add(observation.native);
  arena.objects.noteAccepted(seed, observation.products, random);
  arena.data.add(observation.harvest);
  for (const member of call.self ? [] : observation.members) arena.discover(member);
  queueFollowUps(subject, seed);
  const used = usedIds([...steps, call]);
  const tookLong = seeds.accepted.length === 1 && subject.slices >= SLICES_OF_A_STRUGGLE;
  const needsMore = steps.some((step) => step.op === 'call' && !used.has(step.id));
  if (seeds.accepted[0] === seed && (tookLong || needsMore)) arena.objects.noteBreakthrough(seed);
  return isNews;
}

export function absorbGain(subject: Subject, { blocks, numbers, strings }: Gain): void {
  subject.blocks += blocks;
  subject.numbers.add(numbers.map(Number).filter(Number.isSafeInteger));
  const texts = strings.map((bytes) => Buffer.from(bytes));
  subject.tokens.add(texts.map((text) => text.toString('hex')));
  subject.words.add(texts.map((text) => text.toString('latin1')).filter(isWord));
}

const isWord = (text: string) => /^[!-~]{2,32}$/.test(text);

/** Gives whether the slice showed anything new, and the program that it ended in. */
export function absorb(lesson: Lesson): { isNews: boolean; last: Generated } {
  const { arena, subject, slice, run, random } = lesson;
  const programAt = programsOf(slice);
  const featuresAt = (index: number) => {
    const { program, focus } = programAt(index);
    return focus && !program.steps.some(({ op }) => op === 'gc')
      ? featuresOf(program, focus, slice.focus.params)
      : [];
  };
  for (const { name, calls, accepted } of run.counts) {
    const called = arena.subjects.get(name);
    if (called) Object.assign(called, { calls: called.calls + calls, accepted: called.accepted + accepted });
  }

  let isNews = false;
  const slow = new Set<number>();
  for (const message of run.messages) {
    if (message.type === 'observation') isNews = observe(lesson, programAt(message.index), message) || isNews;
    else if (message.type === 'refusals')
      for (const [text, count] of message.counts) subject.countRefusal(text, count);
    else if (message.type === 'no-gpu')
      Object.assign(arena.subjects.get(message.entry) ?? {}, { needsGpu: true });
    else if (message.type === 'slow') slow.add(message.index);
    else if (message.type === 'comparisons') {
      subject.comparisons.add(message.pairs);
      subject.words.add(
        message.pairs
          .flat()
          .map((hex) => Buffer.from(hex, 'hex').toString('latin1'))
          .filter(isWord),
      );
    }
  }
  if (run.death && run.death.phase !== 'gc') {
    const { steps } = programAt(run.index).program;
    const suspects =
      run.death.phase === 'call'
        ? [run.death.record?.facts?.cudaEntry ?? run.entry]
        : steps.map((step) => (step.op === 'call' ? step.entry : undefined));
    for (const name of suspects)
      if (name !== undefined && name !== subject.entry.name) arena.objects.noteHarmful(name);
  }
  if (run.trace) subject.signature.noteTrace(decodeTrace(run.trace));
  subject.queued.unshift(...slice.fixed.slice(run.index + 1));

  const { triggers } = subject;
  const { death } = run;
  if (death || slow.size > 0 || !triggers.isEmpty) {
    const sampled = Math.min(run.index, SURVIVORS_SAMPLED);
    for (let at = 0; at < sampled; at++) {
      const index = run.index > sampled ? random.below(run.index) : at;
      if (!slow.has(index))
        triggers.noteGood(featuresAt(index), Math.min(run.index / sampled, MOST_STOOD_FOR));
    }
    for (const index of slow) triggers.noteBad(featuresAt(index));
    if (death && death.phase !== 'gc') triggers.noteBad(featuresAt(run.index), death.limit ? 3 : 1);
  }
  // Where most accepted calls are slow, that is the entry's pace.
  if (slow.size > (run.counts[0]?.accepted ?? 0) / 2) subject.slowMs *= 2;
  const last = programAt(run.index);
  if (death && last.focus && run.entry === subject.entry.name)
    notePassed(arena, subject, last.program.steps, last.focus, false);
  return { isNews, last };
}
