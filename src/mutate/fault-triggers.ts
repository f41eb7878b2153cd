// What a faulty program did in the middle of a call, and the same done to another call.
import { changePlace, placesOf, type Spot } from '../program/places.js';
import { GUARDED, type Program, type Step } from '../program/program.js';
import { UNDEFINED, type Value } from '../program/value.js';
import { contentsOf } from '../program/walk.js';
import { isHandleOf, type Draft } from './draft.js';
import { endWith, type Callee } from './endings.js';
import type { Handle, Move } from './slice.js';

export type FaultTrigger = { does: 'throw' | 'detach' | 'resize' } | { does: 'call'; move: Move };

function triggerOfStep(step: Step, handles: Handle[]): FaultTrigger[] {
  if (step.op === 'detach' || step.op === 'resize') return [{ does: step.op }];
  if (step.op !== 'call') return [];
  const refs = contentsOf([step]).values.filter((value) => value.kind === 'ref');
  const needs = refs.flatMap((ref) => handles.find((handle) => isHandleOf(handle, ref)) ?? []);
  if (needs.length < refs.length) return [];
  return [{ does: 'call', move: { call: step, needs: [...new Set(needs)], opens: 0, closes: 0 } }];
}

/** What the program's callbacks and getters do. `handles` are those that its steps give. */
export function triggersIn({ steps }: Program, handles: Handle[]): FaultTrigger[] {
  const reactions = contentsOf(steps).values.flatMap((value): (Step | 'throw')[] => {
    if (value.kind === 'object') return value.fields.flatMap<Step | 'throw'>(({ getter }) => getter ?? []);
    if (value.kind !== 'callback') return [];
    return [...(value.steps ?? []), ...(value.result === 'throw' ? [value.result] : [])];
  });
  return reactions.flatMap((one) => (one === 'throw' ? { does: one } : triggerOfStep(one, handles)));
}

type Reaction = Step[] | 'throw';

/** The trigger for this call, whose arguments may have to name a buffer for it. */
function aim(
  draft: Draft,
  trigger: FaultTrigger,
  { holder }: Callee,
  args: Value[],
): { args: Value[]; reaction: Reaction } | undefined {
  if (trigger.does === 'throw') return { args, reaction: 'throw' };
  if (trigger.does === 'call') {
    const { move } = trigger;
    const taken = [holder, ...args].flatMap((value) => draft.handleOf(value) ?? []);
    const handle = [...taken, ...draft.handles].find(({ type }) => type === move.needs[0]?.type);
    const call = handle || move.needs.length === 0 ? draft.adapt(move, handle) : undefined;
    return call && { args, reaction: [call] };
  }
  const buffer = placesOf(args).find(({ value }) => value.kind === 'bytes' && value.length > 0);
  if (buffer?.value.kind !== 'bytes') return undefined;
  const ref = draft.bind({ ...buffer.value, backing: trigger.does === 'resize' ? 'resizable' : undefined });
  return {
    args: changePlace(args, buffer.spot, () => ref),
    reaction: [
      trigger.does === 'resize'
        ? { op: 'resize', target: ref.id, bytes: 0 }
        : { op: 'detach', target: ref.id },
    ],
  };
}

/** The arguments with the reaction in one place, for each function, field and convertible value among them. */
function atEachPlace(args: Value[], reaction: Reaction): { place: string; args: Value[] }[] {
  const callback = (result: Value | undefined): Value =>
    reaction === 'throw'
      ? { kind: 'callback', result: 'throw' }
      : { kind: 'callback', steps: reaction, result };
  const put = (spot: Spot, how: string, value: Value) => ({
    place: `${String(spot)} ${how}`,
    args: changePlace(args, spot, () => value),
  });
  return placesOf(args).flatMap(({ spot, value }) => {
    if (value.kind === 'done') return put(spot, '()', callback(undefined));
    if (value.kind === 'callback')
      return put(spot, '()', { ...value, ...callback(value.result === 'throw' ? UNDEFINED : value.result) });
    if (value.kind === 'object')
      return value.fields.map((field, at) =>
        put(spot, `get ${field.key}`, {
          kind: 'object',
          fields: value.fields.with(at, { ...field, getter: reaction }),
        }),
      );
    if (value.kind !== 'number' && value.kind !== 'string') return [];
    const key = value.kind === 'string' ? 'toString' : 'valueOf';
    return put(spot, key, { kind: 'object', fields: [{ key, value: callback(value) }] });
  });
}

/** The draft's call with the trigger at each depth of `args` in turn, by a name for the place. */
export function withTrigger(
  draft: Draft,
  trigger: FaultTrigger,
  callee: Callee,
  args: Value[],
): [string, Program][] {
  const aimed = aim(draft, trigger, callee, args);
  return (aimed ? atEachPlace(aimed.args, aimed.reaction) : []).map((one) => [
    one.place,
    { ...endWith(draft, callee, one.args), watch: GUARDED },
  ]);
}
