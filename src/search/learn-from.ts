// Learns from what a child has said, in a slice or in a loop.
import type { Gain } from '../target/coverage/coverage.js';
import { adviceIn } from '../mutate/advice.js';
import { nearestOverload } from '../mutate/overloads.js';
import type { Random } from '../mutate/random.js';
import { sizeOf, type Seed } from '../mutate/slice.js';
import type { Call, Step } from '../program/program.js';
import { unwaited } from '../program/shrink.js';
import { rewriteCall, usedIds } from '../program/walk.js';
import type { Message, Observation, Product } from '../protocol/messages.js';
import { crashOf, type Outcome } from '../protocol/outcome.js';
import { decodeCudaTrace, decodeTrace } from '../protocol/trace.js';
import type { EntryState } from './entry-state.js';
import type { Lesson } from './learn-triggers.js';
import type { Strategies } from './strategies.js';
import type { SurfaceState } from './surface-state.js';

export interface Teaching {
  random: Random;
  strategies: Pick<Strategies, 'onAccepted'>;
}

const SLICES_OF_A_STRUGGLE = 3;
const MOST_UNCHECKED = 24;

/** With a wait for its last argument, if that is its only callback and does nothing else. */
function awaited(call: Call): Call {
  const at = call.args.findIndex(({ kind }) => kind === 'callback');
  const isPlain = at === call.args.length - 1 && Object.keys(call.args[at] ?? {}).length === 1;
  return isPlain ? { ...call, args: call.args.with(at, { kind: 'done' }), wait: 'callback' } : call;
}

/** The call as later programs should make it. */
function asAccepted(call: Call, observation: Observation): Call {
  const { gavePromise, calledBack, answeredLate, refusal, products } = observation;
  const plain = rewriteCall(call, {
    value: (value) => (value.kind === 'proxy' && value.target.kind === 'object' ? value.target : value),
  });
  if (call.wait === 'callback') return calledBack || refusal !== undefined ? plain : unwaited(plain);
  if (gavePromise) return { ...plain, wait: 'promise' };
  // What follows such a call mostly needs its work to be done. A wait would hide what it returns.
  return answeredLate && refusal === undefined && products.length === 0 ? awaited(plain) : plain;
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
  products: Product[],
): void {
  const name = nearestOverload(call, declared)?.gives;
  const result = products.find(
    ({ path, argument, doubtful }) => path.length === 0 && argument === undefined && !doubtful,
  );
  if (name !== undefined && result) objects.noteDeclaredName(name, result.type);
}

/** True if it was news. */
function observe(
  { random, strategies }: Teaching,
  { surface, state, params, programAt }: Lesson,
  observation: Observation,
): boolean {
  const { program, focus } = programAt(observation.index);
  const { signature, seeds } = state;
  const { refusal, keys, newCode } = observation;
  const frontier = observation.trace ? signature.noteTrace(decodeTrace(observation.trace)) : undefined;
  for (const path of observation.reads) signature.noteRead(path);
  if (observation.native !== undefined) state.callsNative = surface.callsNatives = true;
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
  const names = params.map(({ name }) => name);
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
  if (!call.self) surface.discover(observation.members);
  const products = surface.twins.inProducts(observation.products);
  const isNews = newCode || keys.some((key) => !seeds.known.has(key));
  // What earlier calls give may differ in another child, so the checks also need the way without them.
  const alike = seeds.all.filter((other) => other.refusal === refusal);
  const isPlainer = alike.length > 0 && alike.every((other) => other.steps.length > steps.length);
  if (!seeds.add(seed, sizeOf(program), keys, newCode)) return false;
  if (isNews || isPlainer)
    state.unchecked = [...state.unchecked.slice(-MOST_UNCHECKED), { ...seed, newCode: newCode || isPlainer }];
  state.words.add(advice?.words ?? []);
  state.numbers.add(advice?.numbers ?? []);
  if (!seed.accepted) return isNews;

  if (!call.self) signature.noteAccepted(call.args, (value) => surface.objects.typeOf(value, seed.handles));
  if (observation.native !== undefined) state.natives.add(observation.native);
  surface.objects.noteAccepted(seed, products, random);
  if (!call.self) noteDeclaredResult(surface, state, call, products);
  surface.data.add(observation.harvest);
  strategies.onAccepted(state, seed);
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

/** Gives the entries that showed anything new, and the indices of the programs that took long. */
export function learnFromMessages(
  teaching: Teaching,
  messages: Message[],
  lessonOf: (about: { index?: number; lane?: number }) => Lesson | undefined,
): { news: Set<EntryState>; slow: number[] } {
  const news = new Set<EntryState>();
  const slow = new Set<number>();
  for (const message of messages) {
    const lesson = lessonOf('index' in message || 'lane' in message ? message : {});
    if (!lesson) continue;
    const { surface, state, programAt } = lesson;
    if (message.type === 'observation') {
      if (observe(teaching, lesson, message)) news.add(state);
    } else if (message.type === 'owner') {
      const { steps } = programAt(message.index).program;
      if (!surface.takesForeignHandle({ steps }))
        state.owners.push({ program: { steps }, blocks: message.blocks });
    } else if (message.type === 'refusals')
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
  return { news, slow: [...slow] };
}

/** From the last program that a child began, of which it may have died. */
export function learnFromEnd({ surface, state, programAt }: Lesson, outcome: Outcome): void {
  const { run } = outcome;
  const { exit } = run;
  if (run.trace) state.signature.noteTrace(decodeTrace(run.trace));
  const { program, focus } = programAt(run.index);
  if (exit && exit.phase !== 'gc') {
    const blamed =
      exit.phase === 'call'
        ? [exit.record?.facts?.cudaEntry ?? run.entry]
        : program.steps.map((step) => (step.op === 'call' ? step.entry : undefined));
    for (const name of blamed)
      if (name !== undefined && name !== state.entry.name) surface.objects.noteHarmful(name);
  }
  if (exit && focus && run.entry === state.entry.name)
    notePassed(surface, state, program.steps, focus, false);
  if (run.trace && focus && focus === program.steps.at(-1)) {
    // Whatever CUDA answered, this call has ended its process.
    const unanswered = decodeCudaTrace(run.trace).filter(({ what }) => what !== 'returned');
    const example = { steps: program.steps.slice(0, -1), call: focus };
    state.cuda.note(unanswered, example);
    surface.cudaPrologue.note(unanswered, example);
  }
  if (outcome.type === 'limit') state.stalls++;
  const told = crashOf(outcome)?.exit;
  const writer =
    told?.record?.access === 'write' && told.phase === 'call' && surface.entries.get(run.entry ?? '');
  if (writer) writer.writesOutOfBounds = true;
}
