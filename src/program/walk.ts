// Reads and rewrites the parts of a program. Nothing is changed in place.
import { callsOf, type Call, type Program, type Step } from './program.js';
import type { Value } from './value.js';

/** The steps that a callback or the getters of an object run. */
function innerSteps(value: Value): Step[] {
  if (value.kind === 'callback') return value.steps ?? [];
  if (value.kind !== 'object') return [];
  return value.fields.flatMap(({ getter }) => (Array.isArray(getter) ? getter : []));
}

function partsOf(value: Value): Value[] {
  switch (value.kind) {
    case 'array':
      return value.items;
    case 'object':
      return value.fields.map((field) => field.value);
    case 'proxy':
      return [value.target];
    case 'forged':
      return [value.prototype];
    case 'callback':
      return value.result && value.result !== 'throw' ? [value.result] : [];
    default:
      return [];
  }
}

function valuesOf(step: Step): Value[] {
  if (step.op === 'let') return [step.value];
  return step.op === 'call' ? [step.holder, ...(step.self ? [step.self] : []), ...step.args] : [];
}

/** Every step and every value, however deeply nested. */
export function contentsOf(steps: Step[]): { steps: Step[]; values: Value[] } {
  const found = { steps: [] as Step[], values: [] as Value[] };
  const visitValue = (value: Value) => {
    found.values.push(value);
    partsOf(value).forEach(visitValue);
    innerSteps(value).forEach(visitStep);
  };
  const visitStep = (step: Step) => {
    found.steps.push(step);
    valuesOf(step).forEach(visitValue);
  };
  steps.forEach(visitStep);
  return found;
}

/** Whether a value of one of these kinds lies anywhere in the steps. */
export const holdsKind = (steps: Step[], ...kinds: Value['kind'][]): boolean =>
  contentsOf(steps).values.some(({ kind }) => kinds.includes(kind));

export const allCalls = (steps: Step[]): Call[] =>
  contentsOf(steps).steps.filter((step) => step.op === 'call');

/** The results that some step refers to. */
export function usedIds(steps: Step[]): Set<number> {
  const contents = contentsOf(steps);
  return new Set([
    ...contents.values.flatMap((value) => (value.kind === 'ref' ? value.id : [])),
    ...contents.steps.flatMap((step) => ('target' in step ? step.target : [])),
  ]);
}

/** The first id that none of the first `count` steps has. */
export function nextId(steps: Step[], count = steps.length): number {
  let next = 0;
  for (let at = 0; at < count; at++) {
    const step = steps[at]!;
    if ('id' in step && step.id >= next) next = step.id + 1;
  }
  return next;
}

/** Applied from the inside out. A step that becomes undefined is removed. */
export interface Rewrite {
  value?(value: Value): Value;
  step?(step: Step): Step | undefined;
}

export function rewriteValue(value: Value, rewrite: Rewrite): Value {
  const inner = (part: Value) => rewriteValue(part, rewrite);
  let copy = value;
  if (value.kind === 'array') copy = { kind: 'array', items: value.items.map(inner) };
  else if (value.kind === 'proxy') copy = { kind: 'proxy', target: inner(value.target) };
  else if (value.kind === 'forged') copy = { kind: 'forged', prototype: inner(value.prototype) };
  else if (value.kind === 'object') {
    const fields = value.fields.map((field) => ({
      ...field,
      value: inner(field.value),
      ...(Array.isArray(field.getter) && { getter: rewriteSteps(field.getter, rewrite) }),
    }));
    copy = { kind: 'object', fields };
  } else if (value.kind === 'callback') {
    copy = {
      ...value,
      ...(value.steps && { steps: rewriteSteps(value.steps, rewrite) }),
      ...(typeof value.result === 'object' && { result: inner(value.result) }),
    };
  }
  return rewrite.value ? rewrite.value(copy) : copy;
}

export function rewriteCall(call: Call, rewrite: Rewrite): Call {
  const inner = (value: Value) => rewriteValue(value, rewrite);
  const copy = { ...call, holder: inner(call.holder), args: call.args.map(inner) };
  if (call.self) copy.self = inner(call.self);
  return copy;
}

export function rewriteSteps(steps: Step[], rewrite: Rewrite): Step[] {
  const rewritten: Step[] = [];
  for (const step of steps) {
    let copy: Step | undefined = step;
    if (step.op === 'call') copy = rewriteCall(step, rewrite);
    else if (step.op === 'let') copy = { ...step, value: rewriteValue(step.value, rewrite) };
    if (rewrite.step) copy = rewrite.step(copy);
    if (copy) rewritten.push(copy);
  }
  return rewritten;
}

export function renumber(steps: Step[], idFor: (id: number) => number): Step[] {
  return rewriteSteps(steps, {
    value: (value) => (value.kind === 'ref' ? { ...value, id: idFor(value.id) } : value),
    step(step) {
      if ('target' in step) return { ...step, target: idFor(step.target) };
      return 'id' in step && step.id >= 0 ? { ...step, id: idFor(step.id) } : step;
    },
  });
}

export const shiftIds = (steps: Step[], by: number): Step[] =>
  by === 0 ? steps : renumber(steps, (id) => id + by);

/** Without the step at `index` and all that needs its result. */
export function withoutStep(steps: Step[], index: number): Step[] {
  const gone = new Set<number>();
  return steps.filter((step, at) => {
    const goes = at === index || (gone.size > 0 && [...usedIds([step])].some((id) => gone.has(id)));
    if (goes && 'id' in step) gone.add(step.id);
    return !goes;
  });
}

/** The last step, and those whose results it needs. */
export function neededFor(steps: Step[]): Step[] {
  const needed = steps.slice(-1);
  for (const step of steps.slice(0, -1).reverse())
    if ('id' in step && usedIds(needed).has(step.id)) needed.unshift(step);
  return needed;
}

/** One after the other, each going on where the one before it failed. */
export function joinPrograms(programs: Program[]): Program {
  const steps: Step[] = [];
  for (const program of programs) {
    const shifted = shiftIds(program.steps, nextId(steps));
    steps.push(...shifted.map((step) => (step.op === 'call' ? { ...step, caught: true } : step)));
  }
  return { steps, tolerant: true };
}

export const isConfigured = (value: Value): boolean => value.kind === 'callback' && !!value.configured;

/** The calls that are there for what they do, and not for their results. */
export function callsForEffect(steps: Step[]): Call[] {
  const used = usedIds(steps);
  return callsOf({ steps }).filter(({ id }) => !used.has(id));
}
