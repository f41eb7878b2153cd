// Makes a program smaller while it still fails. It knows nothing of processes.
import { omit } from '../support/omit.js';
import type { Call, Program, Step } from './program.js';
import { simplerValues } from './simpler-values.js';
import { numberValue, UNDEFINED, type Value } from './value.js';
import { contentsOf, neededFor, renumber, rewriteCall, rewriteSteps, usedIds, withoutStep } from './walk.js';

/** The first of the candidates that fails as the original did. Many at once, since most do not. */
export type FirstFailing = (candidates: Program[]) => Promise<Program | undefined>;

const BATCH = 48;
const AHEAD = [8, 4, 2];
const ZERO = numberValue(0);

/** Its fault shows to that check alone. */
const isChecked = ({ watch }: Program) => !!(watch?.check ?? watch?.device);

/** The call as a method of its `this`, which it may be. */
export const onItsReceiver = (call: Call): Call => ({
  ...omit(call, 'self'),
  holder: call.self ?? call.holder,
});

/** The call as it is without waiting for it. */
export function unwaited(call: Call): Call {
  const rewrite = { value: (value: Value): Value => (value.kind === 'done' ? { kind: 'callback' } : value) };
  return omit(rewriteCall(call, rewrite), 'wait');
}

function* fewerWorkers(program: Program): Generator<Program> {
  const { workers } = program;
  if (!workers) return;
  yield omit(omit(program, 'workers'), 'ending');
  if (workers.main) yield { ...program, workers: omit(workers, 'main') };
  if (workers.count > 1) yield { ...program, workers: { ...workers, count: 1 } };
  if (workers.rounds > 1) yield { ...program, workers: { ...workers, rounds: 1 } };
  if (workers.end !== 'return') yield { ...program, workers: { ...workers, end: 'return' } };
}

function* smallerSequences(program: Program): Generator<Program> {
  const { steps } = program;
  for (const key of ['watch', 'repeat', 'ending', 'tolerant'] as const)
    if (program[key] && !(key === 'watch' && isChecked(program)) && !(key === 'ending' && program.workers))
      yield omit(program, key);
  yield* fewerWorkers(program);
  for (const key of ['schedule', 'heap', 'bytes'] as const)
    if (program.watch?.[key]) yield { ...program, watch: omit(program.watch, key) };
  for (let size = steps.length >> 1; size >= 3; size >>= 1) {
    for (let start = 0; start < steps.length; start += size) {
      const cut = steps.slice(start, start + size);
      const rest = cut.reduce((left, step) => withoutStep(left, left.indexOf(step)), steps);
      yield { ...program, steps: rest };
    }
  }
  for (let index = steps.length - 1; index >= 0; index--)
    yield { ...program, steps: withoutStep(steps, index) };
  for (const [index, step] of steps.entries()) {
    // What a callback does may fail just as well outside it.
    const inner = contentsOf([step]).steps.slice(1);
    if (inner.length > 0) yield { ...program, steps: steps.toSpliced(index, steps.length, ...inner) };
    if (step.op !== 'let') continue;
    const { steps: later, values } = contentsOf(steps);
    const uses = values.filter((value) => value.kind === 'ref' && value.id === step.id).length;
    if (uses > 1 || later.some((other) => 'target' in other && other.target === step.id)) continue;
    const inline = (value: Value) => (value.kind === 'ref' && value.id === step.id ? step.value : value);
    yield { ...program, steps: rewriteSteps(steps.toSpliced(index, 1), { value: inline }) };
  }
}

function* plainerCalls(call: Call, isUsed: boolean): Generator<Call> {
  if (call.self) yield omit(call, 'self');
  if (call.self?.kind === 'ref') yield onItsReceiver(call);
  if (call.self) for (const self of simplerValues(call.self)) yield { ...call, self };
  if (call.caught) yield omit(call, 'caught');
  if (call.wait && !isUsed) yield unwaited(call);
  for (let count = 0; count < call.args.length; count++) yield { ...call, args: call.args.slice(0, count) };
}

function* simplerSteps(step: Step, isUsed: boolean): Generator<Step> {
  if (step.op === 'let') for (const value of simplerValues(step.value)) yield { ...step, value };
  if (step.op !== 'call') return;
  yield* plainerCalls(step, isUsed);
  for (const [index, arg] of step.args.entries()) {
    // An argument that does not matter should not look as if it did.
    const isShowy =
      !['number', 'undefined', 'done', 'null'].includes(arg.kind) && JSON.stringify(arg).length > 90;
    const plain = isShowy ? [UNDEFINED, ZERO] : [];
    for (const value of [...plain, ...simplerValues(arg)])
      yield { ...step, args: step.args.with(index, value) };
  }
}

/** Many steps at once, which most often is all that it takes. */
function* leaps(program: Program): Generator<Program> {
  const last = program.steps.at(-1);
  if (last?.op !== 'call') return;
  const needed = neededFor(program.steps).map((step) => (step.op === 'call' ? omit(step, 'caught') : step));
  const plainest = (arg: Value) =>
    ['ref', 'export'].includes(arg.kind)
      ? arg
      : ((simplerValues(arg).next().value as Value | undefined) ?? arg);
  const emptied = needed.map((step) =>
    step.op === 'call' ? { ...step, args: step.args.map(plainest) } : step,
  );
  if (!isChecked(program)) for (const steps of [emptied, needed]) yield { ...omit(program, 'watch'), steps };
  yield { ...program, steps: needed };
}

export function* candidatesOf(program: Program): Generator<Program> {
  const text = JSON.stringify(program);
  for (const leap of leaps(program)) if (JSON.stringify(leap) !== text) yield leap;
  yield* smallerSequences(program);
  const used = usedIds(program.steps);
  for (let index = program.steps.length - 1; index >= 0; index--) {
    const step = program.steps[index]!;
    for (const simpler of simplerSteps(step, 'id' in step && used.has(step.id)))
      yield { ...program, steps: program.steps.with(index, simpler) };
  }
}

/** Numbers the results from 0, so that equal programs are equal as data. */
function tidy(program: Program): Program {
  const ids = program.steps.flatMap((step) => ('id' in step && step.id >= 0 ? step.id : []));
  return { ...program, steps: renumber(program.steps, (id) => ids.indexOf(id)) };
}

function candidateAt(program: Program, place: number): Program | undefined {
  let at = 0;
  for (const candidate of candidatesOf(program)) if (at++ === place) return candidate;
  return undefined;
}

/**
 * Each with its place among the candidates. Each failure costs a process, so where the last steps all took the
 * candidate at one place, the results of several more such steps go first.
 */
function* placedCandidates(program: Program, habit: number | undefined): Generator<[Program, number]> {
  if (habit !== undefined) {
    const chain: Program[] = [];
    for (let next = candidateAt(program, habit); next && chain.push(next) < AHEAD[0]!;)
      next = candidateAt(next, habit);
    for (const steps of AHEAD) if (chain[steps - 1]) yield [chain[steps - 1]!, habit];
  }
  let place = 0;
  for (const candidate of candidatesOf(program)) yield [candidate, place++];
}

/** Gives `start` itself if nothing changes. */
export async function shrink(
  start: Program,
  firstFailing: FirstFailing,
  mayContinue: () => boolean,
): Promise<Program> {
  let program = start;
  let lastPlace: number | undefined;
  let habit: number | undefined;
  const tried = new Set([JSON.stringify(start)]);
  search: while (mayContinue()) {
    const candidates = placedCandidates(program, habit);
    for (let isLast = false; !isLast && mayContinue();) {
      const batch = new Map<string, [Program, number]>();
      while (batch.size < BATCH && !isLast) {
        const next = candidates.next();
        const key = next.done ? '' : JSON.stringify(next.value[0]);
        if (next.done) isLast = true;
        else if (!tried.has(key)) batch.set(key, next.value);
      }
      const programs = Array.from(batch.values(), ([candidate]) => candidate);
      const failing = batch.size > 0 ? await firstFailing(programs) : undefined;
      for (const [key, [candidate, place]] of batch) {
        tried.add(key);
        if (candidate !== failing) continue;
        habit = place === lastPlace ? place : undefined;
        [program, lastPlace] = [candidate, place];
        continue search;
      }
    }
    break;
  }
  const tidied = tidy(program);
  return JSON.stringify(tidied) === JSON.stringify(start) ? start : tidied;
}
