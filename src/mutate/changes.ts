// The mutators of a slice's programs.
import type { Call } from '../program/program.js';
import type { Value } from '../program/value.js';
import { changeCount, changeOne, drawArguments, repair } from './arguments.js';
import { accessOf, holderOf, makeCall } from './calls.js';
import { changeDocument } from './documents.js';
import { refTo, type Draft } from './draft.js';
import { changeEarlier, misdirect, precede, reenter, remakeSensibly } from './sequences.js';
import { hasAccepted, type Seed } from './slice.js';
import { drawHandle, drawWrong } from './values.js';

export interface Start {
  call: Call;
  /** Absent for a call that was made from nothing. */
  seed?: Seed;
  /** How often an argument is to be of the wrong type. */
  wrongShare: number;
}

/** Gives the new focus, and may change the draft's steps. Nothing where it does not apply, or chance passes it by. */
export type Change<From = Start> = (draft: Draft, start: From) => Call | undefined | false;

export function remake(draft: Draft, { access, holder, self }: Call, args: Value[]): Call {
  const { entry, givesPromise } = draft.brief.focus;
  return makeCall(draft.nextId, entry, access, holder, self, args, givesPromise);
}

function receiver(draft: Draft): Value | undefined {
  const { receivers } = draft.brief.focus;
  const handle = receivers.length > 0 ? draft.obtain(draft.random.pick(receivers), 0) : undefined;
  return handle && refTo(handle);
}

export function freshCall(draft: Draft): Call {
  const { entry, givesPromise } = draft.brief.focus;
  const instance = receiver(draft);
  // A factory's product need not have the entry as a property.
  const self = instance && entry.owner === undefined ? instance : undefined;
  const args = drawArguments(draft);
  const access = accessOf(entry, draft.random.chance(0.6));
  const holder = (!self && instance) || holderOf(entry);
  const call = makeCall(draft.nextId, entry, access, holder, self, args, givesPromise);
  return entry.owner !== undefined && !instance ? misdirect(draft, call, drawHandle(draft)) : call;
}

/** The first of these that applies changes a seed. */
export const OF_A_SEED: Record<string, Change<Required<Start>>> = {
  document(draft, { call, seed }) {
    const args = seed.accepted && changeDocument(draft, call);
    return args && remake(draft, call, args);
  },
  repair: (draft, { call, seed }) =>
    !seed.accepted && draft.random.chance(0.7) && remake(draft, call, repair(draft, seed)),
  'earlier call'(draft, { call, seed }) {
    const { random } = draft;
    if (seed.steps.length === 0 || !random.chance(seed.accepted ? 0.2 : 0.6)) return undefined;
    const other = call.holder.kind === 'ref' && random.chance(0.2) ? receiver(draft) : undefined;
    if (!other) changeEarlier(draft, call);
    return remake(draft, other ? { ...call, holder: other } : call, call.args);
  },
  'argument count': (draft, { call, wrongShare }) =>
    draft.random.chance(wrongShare / 4) &&
    remake(draft, call, changeCount(draft, call.args, draft.brief.focus.params)),
  unchanged: (draft, { call }) =>
    call.args.length === 0 && draft.brief.focus.arity === 0 && remake(draft, call, call.args),
  'wrong type': (draft, start) =>
    draft.random.chance(start.wrongShare) && changeArguments(draft, start, true),
  argument: (draft, start) => changeArguments(draft, start, false),
};

function changeArguments(draft: Draft, { call }: Start, isWrong: boolean): Call {
  const { params } = draft.brief.focus;
  let args = changeOne(draft, call.args, params, isWrong);
  while (draft.random.chance(0.3)) args = changeOne(draft, args, params, false);
  return remake(draft, call, args);
}

/** Each of these may then add to any program. */
export const ADDITIONS: Record<string, Change> = {
  'wrong type': (draft, { call, seed, wrongShare }) =>
    !seed &&
    draft.random.chance(wrongShare) &&
    remake(draft, call, changeOne(draft, call.args, draft.brief.focus.params, true)),
  'sensible makers'(draft, { call }) {
    if (draft.steps.length === 0 || hasAccepted(draft.brief) || !draft.random.chance(0.4)) return undefined;
    remakeSensibly(draft);
    return call;
  },
  'calls before'(draft, { call }) {
    if (!(draft.handles.length > 0 ? draft.random.chance(0.3) : draft.rarely(3))) return undefined;
    do precede(draft, call);
    while (draft.random.chance(0.3));
    return call;
  },
  're-entry': (draft, { call }) => draft.rarely(8) && remake(draft, call, reenter(draft, call)),
  'wrong receiver'(draft, { call }) {
    if (!draft.rarely(draft.brief.focus.entry.kind === 'function' ? 1 : 8)) return undefined;
    const hasObjects = draft.types.length > 0;
    return misdirect(
      draft,
      call,
      hasObjects && draft.random.chance(0.7) ? drawHandle(draft) : drawWrong(draft, 1),
    );
  },
};
