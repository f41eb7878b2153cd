// Changes to what happens before, during and after the focus.
import { changePlace, placesOf } from '../program/places.js';
import type { Call, Step } from '../program/program.js';
import type { Slot } from '../program/shape.js';
import { unwaited } from '../program/shrink.js';
import { numberValue, UNDEFINED, type Value } from '../program/value.js';
import { rewriteSteps, usedIds, withoutStep } from '../program/walk.js';
import { omit } from '../support/omit.js';
import { changeCount, changeOne } from './arguments.js';
import type { Draft } from './draft.js';
import { sensibleNumber } from './numbers.js';
import type { Handle } from './slice.js';
import { takenBy } from './swaps.js';

export const hasDone = (args: Value[]) => args.some((arg) => arg.kind === 'done');

/** The handles that the call itself takes, or else any that the program has. */
function mainHandleOf(draft: Draft, call: Call): Handle | undefined {
  const taken = takenBy({ call, handles: draft.handles });
  const choices = taken.length > 0 && draft.random.chance(0.75) ? taken : draft.handles;
  return choices.length > 0 ? draft.random.pick(choices) : undefined;
}

/** Another call first: one that opens or closes a handle, any other, or the focus itself. */
export function precede(draft: Draft, call: Call): void {
  const { random } = draft;
  const preferred = mainHandleOf(draft, call);
  const roll = random.below(10);
  if (roll === 0 && draft.hasRoom) draft.add({ ...call, id: draft.nextId, caught: true });
  else if (preferred)
    draft.play(draft.moveFor(preferred, roll < 5 ? 'closes' : roll < 7 ? 'opens' : 'any'), preferred);
  else if (draft.brief.moves.length > 0) draft.play(random.pick(draft.brief.moves));
}

/** Changes an argument of an earlier call, or leaves that call out, or does not wait for it. */
export function changeEarlier(draft: Draft, call: Call, paramsOf?: (entry: string) => Slot[]): void {
  const { random } = draft;
  const at = random.below(draft.steps.length);
  const step = draft.steps[at];
  if (step?.op !== 'call') return;
  const isUsed = usedIds([...draft.steps, call]).has(step.id);
  if (!isUsed && random.chance(0.4)) {
    draft.steps =
      step.wait && random.chance(0.5) ? draft.steps.with(at, unwaited(step)) : withoutStep(draft.steps, at);
    draft.handles = draft.handles.filter(({ id }) => id !== step.id);
    return;
  }
  // What the new arguments need would come too late for this step, so they may need nothing.
  const { steps, handles } = draft;
  const params = paramsOf?.(step.entry) ?? [];
  let args = random.chance(0.15)
    ? changeCount(draft, step.args, params)
    : changeOne(draft, step.args, params, random.chance(0.15));
  while (random.chance(0.4)) args = changeOne(draft, args, params, false);
  const needs = usedIds([{ ...step, args }]);
  const isSound = [...needs].every((id) =>
    steps.slice(0, at).some((earlier) => 'id' in earlier && earlier.id === id),
  );
  draft.steps = isSound && hasDone(args) === hasDone(step.args) ? steps.with(at, { ...step, args }) : steps;
  draft.handles = handles;
}

/** A maker may take any numbers, and give an object that works only if they are all sensible. */
export function remakeSensibly(draft: Draft): void {
  const value = (old: Value) => (old.kind === 'number' ? numberValue(sensibleNumber(draft)) : old);
  draft.steps = rewriteSteps(draft.steps, { value });
}

/** Steps that pull something from under the call: a buffer among its arguments, or a handle's state. */
function sabotage(draft: Draft, call: Call): { args: Value[]; steps: Step[] } | undefined {
  const { random } = draft;
  const buffers = placesOf(call.args).filter(
    ({ value }) => value.kind === 'bytes' && !value.backing && value.length > 0,
  );
  const preferred = mainHandleOf(draft, call);
  if (buffers.length > 0 && (!preferred || random.chance(0.5))) {
    const { spot, value } = random.pick(buffers);
    const resizes = random.chance(0.25);
    const ref = draft.bind(resizes && value.kind === 'bytes' ? { ...value, backing: 'resizable' } : value);
    const step: Step = resizes
      ? { op: 'resize', target: ref.id, bytes: 0 }
      : { op: 'detach', target: ref.id };
    return { args: changePlace(call.args, spot, () => ref), steps: [step] };
  }
  const move = preferred && draft.moveFor(preferred, random.chance(0.6) ? 'closes' : 'any');
  const inner = move && random.chance(0.85) ? draft.adapt(move, preferred) : preferred && call;
  return inner && { args: call.args, steps: [{ ...unwaited(inner), id: -1, caught: true }] };
}

/** Has a callback, getter or `valueOf` among the arguments do something in the middle of the call. */
export function reenter(draft: Draft, call: Call): Value[] {
  const { random } = draft;
  const planned = sabotage(draft, call);
  if (!planned) return call.args;
  const { args, steps } = planned;
  const places = placesOf(args);
  const hooks = places.filter(
    ({ value }) =>
      ['callback', 'done'].includes(value.kind) || (value.kind === 'object' && value.fields.length > 0),
  );
  const choices =
    hooks.length > 0 && random.chance(0.9)
      ? hooks
      : places.filter(({ value }) => ['number', 'string'].includes(value.kind));
  if (choices.length === 0) return args;
  return changePlace(args, random.pick(choices).spot, (old): Value => {
    if (old.kind === 'callback' || old.kind === 'done') return { ...old, kind: 'callback', steps };
    if (old.kind === 'object' && old.fields.length > 0) {
      const at = random.below(old.fields.length);
      return { kind: 'object', fields: old.fields.with(at, { ...old.fields[at]!, getter: steps }) };
    }
    const key = old.kind === 'string' ? 'toString' : 'valueOf';
    return { kind: 'object', fields: [{ key, value: { kind: 'callback', steps, result: old } }] };
  });
}

/** The call without its `new`, or on a receiver that is not what it wants. */
export function misdirect(draft: Draft, call: Call, wrong: Value): Call {
  const { module, path } = draft.brief.focus.entry;
  if (call.access === 'new')
    return { ...omit(call, 'self'), access: 'call', ...(draft.random.chance(0.3) && { self: wrong }) };
  if (call.key === undefined) return call;
  const holder: Value = path ? { kind: 'export', module, path } : call.holder;
  const roll = draft.random.below(8);
  const self: Value =
    roll < 2 ? { kind: 'forged', prototype: holder } : roll === 2 ? holder : roll === 3 ? UNDEFINED : wrong;
  return { ...call, holder, self };
}
