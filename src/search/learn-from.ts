// Learns from what a slice left behind.
import type { Gain } from '../target/coverage/coverage.js';
import { nearestOverload } from '../mutate/overloads.js';
import { programsOf } from '../mutate/programs.js';
import { sizeOf, strideOf, type Generated, type Seed } from '../mutate/slice.js';
import { adviceIn } from './learn/advice.js';
import type { Call, Step } from '../program/program.js';
import { unwaited } from '../program/shrink.js';
import { rewriteCall, usedIds } from '../program/walk.js';
import type { Observation } from '../protocol/messages.js';
import { crashOf } from '../protocol/outcome.js';
import { decodeCudaTrace, decodeTrace } from '../protocol/trace.js';
import type { EntryState } from './entry-state.js';
import { learnTriggers } from './learn-triggers.js';
import type { Lesson } from './lesson.js';
import type { SurfaceState } from './surface-state.js';

const SLICES_OF_A_STRUGGLE = 3;
const MOST_UNCHECKED = 24;

/** The call as later programs should make it. */
function asAccepted(call: Call, { gavePromise, calledBack, refusal }: Observation): Call {
  const plain = rewriteCall(call, {
    value: (value) => (value.kind === 'proxy' && value.target.kind === 'object' ? value.target : value),
  });
  if (call.wait === 'callback') return calledBack || refusal !== undefined ? plain : unwaited(plain);
  return gavePromise ? { ...plain, wait: 'promise' } : plain;
}

function notePassed(
  surface: SurfaceState,
  { signature }: EntryState,
  steps: Step[],
  call: Call,
  accepted: boolean,
): void {
  surface.objects.argumentTypes(steps, call).forEach((type, position) => {
    if (type !== undefined) signature.handles.notePassed(position, type, accepted);
  });
}

/** A result's class may have another name in the declarations, by which other entries then ask for it. */
function noteDeclaredResult(
  { objects }: SurfaceState,
  { declared }: EntryState,
  call: Call,
  { products }: Observation,
): void {
  const name = nearestOverload(call, declared)?.gives;
  const result = products.find(
    ({ path, argument, doubtful }) => path.length === 0 && argument === undefined && !doubtful,
  );
  if (name !== undefined && result) objects.noteDeclaredName(name, result.type);
}

/** Adds the index of a program that it keeps as an owner to `owners`. True if it was news. */
function observe(
  { surface, state, slice, random, sources }: Lesson,
  { program, focus }: Generated,
  observation: Observation,
  owners: Set<number>,
): boolean {
  const { signature, seeds } = state;
  const { refusal, keys, newCode } = observation;
  const frontier = observation.trace ? signature.noteTrace(decodeTrace(observation.trace)) : undefined;
  for (const path of observation.reads) signature.noteRead(path);
  state.hasReachedCode ||= newCode;
  state.givesPromise ||= observation.gavePromise;
  state.callsBack ||= observation.calledBack;
  if (
    !focus ||
    focus !== program.steps.at(-1) ||
    program.steps.some(({ op }) => op === 'gc' || op === 'stall')
  )
    return newCode;

  if (refusal !== undefined) state.obstacle.note(refusal, focus, observation.trace);
  const steps = program.steps.slice(0, -1);
  const names = slice.focus.params.map(({ name }) => name);
  const advice = refusal === undefined ? undefined : adviceIn(refusal, names, surface.constants);
  const made = surface.objects.withoutUnmade(steps, focus, observation.scalars);
  const call = asAccepted({ ...made, args: made.args.slice(0, signature.mostArguments) }, observation);
  const seed: Seed = {
    steps,
    call,
    handles: surface.objects.handlesOf(steps),
    accepted: refusal === undefined,
    weight: 1,
    refusal,
    advice,
    frontier: frontier ?? observation.reads.at(-1),
  };
  const onCuda = decodeCudaTrace(observation.trace ?? '');
  state.cuda.note(onCuda, seed);
  surface.cudaPrologue.note(onCuda, seed);
  for (const number of advice?.numbers ?? []) signature.mentioned.add(number);
  if (seed.accepted) notePassed(surface, state, steps, call, true);
  // A call that survives a handle of the wrong type is luck, and nothing to build on.
  if (surface.takesForeignHandle(program)) return false;
  const isNews = newCode || keys.some((key) => !seeds.known.has(key));
  if (!seeds.add(seed, sizeOf(program), keys, newCode)) return false;
  if (newCode) owners.add(observation.index);
  if (isNews) state.unchecked = [...state.unchecked.slice(-MOST_UNCHECKED), { ...seed, newCode }];
  state.words.add(advice?.words ?? []);
  state.numbers.add(advice?.numbers ?? []);
  if (!seed.accepted) return isNews;

  if (!call.self) signature.noteAccepted(call.args, (value) => surface.objects.typeOf(value, seed.handles));
  if (observation.native !== undefined) state.natives.add(observation.native);
  surface.objects.noteAccepted(seed, observation.products, random);
  if (!call.self) noteDeclaredResult(surface, state, call, observation);
  surface.data.add(observation.harvest);
  for (const member of call.self ? [] : observation.members) surface.discover(member);
  for (const source of sources) source.onAccepted?.(state, seed);
  const used = usedIds([...steps, call]);
  const tookLong = seeds.accepted.length === 1 && state.slices >= SLICES_OF_A_STRUGGLE;
  const needsMore = steps.some((step) => step.op === 'call' && !used.has(step.id));
  // Smaller calls may have been accepted, and then never answered.
  const isFirstAnswer =
    call.wait !== undefined &&
    seeds.accepted.length > 1 &&
    seeds.accepted.every((other) => other === seed || !other.call.wait);
  if ((seeds.accepted[0] === seed && (tookLong || needsMore)) || isFirstAnswer)
    surface.objects.noteBreakthrough(seed);
  return isNews;
}

function keepOwner({ surface, state }: Lesson, { program: { steps } }: Generated): void {
  if (!surface.takesForeignHandle({ steps })) state.seeds.addOwner({ steps });
}

export function learnFromGain(state: EntryState, { blocks, numbers, strings }: Gain): void {
  state.blocks += blocks;
  state.numbers.add(numbers.map(Number).filter(Number.isSafeInteger));
  const texts = strings.map((bytes) => Buffer.from(bytes));
  state.tokens.add(texts.map((text) => text.toString('hex')));
  const words = texts.map((text) => text.toString('latin1')).filter(isWord);
  state.words.add(words);
  state.alternatives.add(words);
}

const isWord = (text: string) => /^[!-~]{2,32}$/.test(text);

/** Gives whether the slice showed anything new, and the program that it ended in. */
export function learnFrom(lesson: Lesson): { isNews: boolean; last: Generated } {
  const { surface, state, slice, outcome } = lesson;
  const { run } = outcome;
  const hadAccepted = state.accepted > 0;
  const programAt = programsOf(slice);
  for (const { name, calls, accepted } of run.counts) {
    const called = surface.entries.get(name);
    if (called) Object.assign(called, { calls: called.calls + calls, accepted: called.accepted + accepted });
  }

  state.programs += Math.ceil((run.index + 1) / strideOf(slice));

  let isNews = false;
  const slow = new Set<number>();
  const owners = new Set<number>();
  for (const message of run.messages) {
    if (message.type === 'observation')
      isNews = observe(lesson, programAt(message.index), message, owners) || isNews;
    else if (message.type === 'owner' && !owners.has(message.index))
      keepOwner(lesson, programAt(message.index));
    else if (message.type === 'refusals')
      for (const [text, count] of message.counts) state.countRefusal(text, count);
    else if (message.type === 'no-gpu')
      Object.assign(surface.entries.get(message.entry) ?? {}, { needsGpu: true });
    else if (message.type === 'reached-cuda')
      Object.assign(surface.entries.get(message.entry)?.cuda ?? {}, { hasReached: true });
    else if (message.type === 'suspect') state.suspect(programAt(message.index).program);
    else if (message.type === 'slow') slow.add(message.index);
    else if (message.type === 'comparisons') {
      state.comparisons.add(message.pairs);
      state.words.add(
        message.pairs
          .flat()
          .map((hex) => Buffer.from(hex, 'hex').toString('latin1'))
          .filter(isWord),
      );
    }
  }
  if (run.exit && run.exit.phase !== 'gc') {
    const { steps } = programAt(run.index).program;
    const blamed =
      run.exit.phase === 'call'
        ? [run.exit.record?.facts?.cudaEntry ?? run.entry]
        : steps.map((step) => (step.op === 'call' ? step.entry : undefined));
    for (const name of blamed)
      if (name !== undefined && name !== state.entry.name) surface.objects.noteHarmful(name);
  }
  if (run.trace) state.signature.noteTrace(decodeTrace(run.trace));
  state.queued.unshift(...slice.fixed.slice(run.index + 1));

  const { exit } = run;
  learnTriggers(lesson, programAt, slow);
  // Where most accepted calls are slow, that is the entry's pace.
  if (slow.size > (run.counts[0]?.accepted ?? 0) / 2) state.slowMs *= 2;
  const last = programAt(run.index);
  if (exit && last.focus && run.entry === state.entry.name)
    notePassed(surface, state, last.program.steps, last.focus, false);
  if (run.trace && last.focus && last.focus === last.program.steps.at(-1)) {
    // Whatever CUDA answered, this call has ended its process.
    const unanswered = decodeCudaTrace(run.trace).filter(({ what }) => what !== 'returned');
    const example = { steps: last.program.steps.slice(0, -1), call: last.focus };
    state.cuda.note(unanswered, example);
    surface.cudaPrologue.note(unanswered, example);
  }
  if (outcome.type === 'limit') state.stalls++;
  else if (!hadAccepted && state.accepted > 0) state.paceMs = run.milliseconds;
  const told = crashOf(outcome)?.exit;
  const writer =
    told?.record?.access === 'write' && told.phase === 'call' && surface.entries.get(run.entry ?? '');
  if (writer) writer.writesOutOfBounds = true;
  return { isNews, last };
}
