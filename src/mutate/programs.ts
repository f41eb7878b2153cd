// The programs of a slice. Most take one that was kept and change one thing.
import type { Call, Step, Watch } from '../program/program.js';
import { UNDEFINED, type Value } from '../program/value.js';
import { allCalls } from '../program/walk.js';
import { changeCount, changeOne, drawArguments, repair } from './arguments.js';
import { accessOf, holderOf, makeCall } from './calls.js';
import { changeDocument } from './documents.js';
import { Draft, refTo } from './draft.js';
import { featuresOf } from './features.js';
import { isDeprecatedCall } from './overloads.js';
import { changeEarlier, misdirect, precede, reenter, remakeSensibly, withLifetimes } from './sequences.js';
import { seriesOf, type Leading } from './series.js';
import { hasAccepted, strideOf, type Generated, type Seed, type Slice } from './slice.js';
import { drawHandle, drawWrong } from './values.js';

const TRIES = 8;
/** Types are soon exhausted, and an error costs several calls' time, so a long slice mostly keeps to them. */
const EARLY = 400;
const WRONG_SHARE = { early: 0.22, later: 0.07 };

/** Programs take these in turn. The heap's guards are dear, and get a smaller share once a slice is long. */
function watchesOf({ guards }: Slice, heapEvery: number): (Watch | undefined)[] {
  return Array.from({ length: 4 * heapEvery }, (_, at) => {
    const bytes = guards.bytes ? (at % 4 === 3 ? 'before' : 'after') : undefined;
    const heap = guards.heap && at % heapEvery === 0 ? (at === heapEvery ? 'before' : 'after') : undefined;
    return bytes || heap ? { bytes, heap } : undefined;
  });
}

export function programsOf(slice: Slice): (index: number) => Leading {
  const draft = new Draft(slice);
  const { random } = draft;
  const { entry, params, receivers, givesPromise } = slice.focus;
  const exported = holderOf(entry);
  const avoided = new Set(slice.avoid);
  const hasOverloads = Object.keys(slice.overloads).length > 0;
  const seeds = slice.seeds.flatMap((seed) => Array<Seed>(Math.ceil(seed.weight)).fill(seed));
  const watches = { early: watchesOf(slice, slice.guards.always ? 1 : 3), later: watchesOf(slice, 64) };
  // A proposed program runs only once, so its guards are not left to chance.
  const usualWatch = slice.guards.always ? watches.early[0] : watches.later[1];
  const hasObjects = draft.types.length > 0;
  const isStuck = !hasAccepted(slice);
  const inSeries = slice.series && seriesOf(draft, slice.series);

  const remake = ({ access, holder, self }: Call, args: Value[]) =>
    makeCall(draft.nextId, entry, access, holder, self, args, givesPromise);

  function receiver(): Value | undefined {
    const handle = receivers.length > 0 ? draft.obtain(random.pick(receivers), 0) : undefined;
    return handle && refTo(handle);
  }

  function fresh(): Call {
    draft.restart();
    const instance = receiver();
    // A factory's product need not have the entry as a property.
    const self = instance && entry.owner === undefined ? instance : undefined;
    const args = drawArguments(draft);
    const call = makeCall(
      draft.nextId,
      entry,
      accessOf(entry, random.chance(0.6)),
      self ? exported : (instance ?? exported),
      self,
      args,
      givesPromise,
    );
    return entry.owner !== undefined && !instance ? misdirect(draft, call, drawHandle(draft)) : call;
  }

  function fromSeed(seed: Seed, wrongShare: number): Call {
    draft.restart(seed);
    const { call } = seed;
    const withMutant = seed.accepted && changeDocument(draft, call);
    if (withMutant) return remake(call, withMutant);
    if (!seed.accepted && random.chance(0.7)) return remake(call, repair(draft, seed));
    if (seed.steps.length > 0 && random.chance(seed.accepted ? 0.2 : 0.6)) {
      const other = call.holder.kind === 'ref' && random.chance(0.2) ? receiver() : undefined;
      if (!other) changeEarlier(draft, call);
      return remake(other ? { ...call, holder: other } : call, call.args);
    }
    if (random.chance(wrongShare / 4)) return remake(call, changeCount(draft, call.args, params));
    if (call.args.length === 0 && slice.focus.arity === 0) return remake(call, call.args);
    let args = changeOne(draft, call.args, params, random.chance(wrongShare));
    while (random.chance(0.3)) args = changeOne(draft, args, params, false);
    return remake(call, args);
  }

  function elaborate(start: Call): Call {
    let call = start;
    if (draft.handles.length > 0 ? random.chance(0.3) : draft.rarely(3)) {
      do precede(draft, call);
      while (random.chance(0.3));
    }
    if (draft.rarely(8)) call = remake(call, reenter(draft, call));
    if (draft.rarely(entry.kind === 'function' ? 1 : 8))
      call = misdirect(
        draft,
        call,
        hasObjects && random.chance(0.7) ? drawHandle(draft) : drawWrong(draft, 1),
      );
    return draft.steps.length === 0 ? call : remake(call, call.args);
  }

  function composeSteps(isEarly: boolean): { steps: Step[]; focus: Call } {
    const wrongShare = isEarly ? WRONG_SHARE.early : WRONG_SHARE.later;
    let call: Call;
    if (seeds.length > 0 && random.chance(isEarly ? 0.75 : 0.92))
      call = fromSeed(random.pick(seeds), wrongShare);
    else {
      call = fresh();
      if (random.chance(wrongShare)) call = remake(call, changeOne(draft, call.args, params, true));
    }
    if (isStuck && draft.steps.length > 0 && random.chance(0.4)) remakeSensibly(draft);
    call = elaborate(call);
    // A collection takes as long as thousands of calls.
    const isAsync = call.wait !== undefined && (givesPromise || slice.focus.callsBack);
    const mayCollect = !slice.keepsAll && (slice.collect || (isAsync && !slice.headStart));
    if (mayCollect && (isAsync ? draft.rarely(2) : draft.steps.length > 0 && draft.rarely(0.7)))
      return withLifetimes(draft, call);
    return { steps: draft.steps.length === 0 ? [call] : [...draft.steps, call], focus: call };
  }

  function compose(isEarly: boolean, watch: Watch | undefined): Generated {
    const { steps, focus } = composeSteps(isEarly);
    return { program: { steps, watch }, focus };
  }

  function generate(index: number): Leading {
    const fixed = slice.fixed[index];
    if (fixed) {
      const watch = fixed.watch ?? usualWatch;
      return {
        program: watch ? { ...fixed, watch } : fixed,
        focus: fixed.steps.findLast((step) => step.op === 'call'),
      };
    }
    draft.index = index + (slice.headStart ?? 0);
    random.restart(slice.seed, index);
    const isEarly = draft.index < EARLY;
    const watch = random.pick(isEarly ? watches.early : watches.later);
    for (let tries = 1; tries <= 4 * TRIES; tries++) {
      const generated = inSeries ? inSeries(index) : compose(isEarly, watch);
      const { program, focus } = generated;
      if (hasOverloads && allCalls(program.steps).some((call) => isDeprecatedCall(call, slice.overloads)))
        continue;
      if (
        avoided.size > 0 &&
        tries < TRIES &&
        featuresOf(program, focus!, params).some((feature) => avoided.has(feature))
      )
        continue;
      return generated;
    }
    return { program: { steps: [{ op: 'let', id: 0, value: UNDEFINED }] }, focus: undefined };
  }

  const stride = strideOf(slice);
  if (stride === 1) return generate;
  let last: { index: number; leading: Leading } | undefined;
  return (index) => {
    const first = index - (index % stride);
    if (last?.index !== first) last = { index: first, leading: generate(first) };
    return index === first ? last.leading : (last.leading.burst?.programAt(index) ?? last.leading);
  };
}
