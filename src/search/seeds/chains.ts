// In `make(input).option(a).option(b).run()` only the last call does any work, so it must follow each of the others.
import { changeOne } from '../../mutate/arguments.js';
import { accessOf, holderOf, makeCall } from '../../mutate/calls.js';
import { refTo, type Draft } from '../../mutate/draft.js';
import { endWith } from '../../mutate/endings.js';
import { standsAlone } from '../../mutate/recombine.js';
import type { Seed } from '../../mutate/slice.js';
import { argumentsOf, variantsOf, type Variant } from '../../mutate/variants.js';
import { isCloser } from '../../target/entry-roles.js';
import type { Program } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import { splitName } from '../../target/entry-names.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { Strategy } from './strategy.js';

const DRAWN_PER_SLICE = 8;
const MOST_LINKS = 3;

interface Option {
  state: EntryState;
  variant: Variant;
}

/** What an entry that ends chains has yet to follow. */
interface Plan {
  links: EntryState[];
  ends: EntryState[];
  makerOptions: Option[];
  linkOptions: Option[];
}

function declaredOwner({ selection }: EntryState): string | undefined {
  const { parent, isMember } = splitName(selection.declared?.name ?? '');
  return isMember && parent !== undefined ? splitName(parent).key : undefined;
}

const mayGive = ({ declared, selection }: EntryState, type: string) =>
  selection.role !== 'never' && declared.some(({ gives }) => gives === type);

/** Such a method does work, even where it also gives its receiver. */
const takesCallback = ({ declared }: EntryState) =>
  declared.some(({ params }) => params.at(-1)?.shapes.some(({ type }) => type === 'function'));

/** The first variant of each entry, then the second of each, and so on. */
const optionsOf = (states: EntryState[]): Option[] =>
  states
    .flatMap((state) => variantsOf(state.declared).map((variant, rank) => ({ state, variant, rank })))
    .sort((one, other) => one.rank - other.rank);

/** A link is a method that is declared to give its own type. Any other method of that type may end a chain. */
function planFor(end: EntryState, { entries }: SurfaceState): Plan | undefined {
  const type = declaredOwner(end);
  if (type === undefined) return undefined;
  const all = [...entries.values()];
  const methods = all.filter(
    ({ entry, declared, selection }) =>
      entry.owner === end.entry.owner &&
      entry.kind === 'method' &&
      declared.length > 0 &&
      selection.role !== 'never',
  );
  const links = methods.filter((state) => mayGive(state, type) && !takesCallback(state));
  const ends = methods.filter((state) => !links.includes(state) && !isCloser(state.entry.name));
  if (links.length === 0 || !ends.includes(end)) return undefined;
  const makers = all.filter((state) => state.entry.owner === undefined && mayGive(state, type));
  return { links, ends, makerOptions: optionsOf(makers), linkOptions: optionsOf(links) };
}

/** An async call that never answered has been accepted too, but is not waited for. */
const hasFinished = ({ callsBack, givesPromise }: EntryState, { call }: Seed) =>
  call.wait !== undefined ||
  !(callsBack || givesPromise || call.args.some(({ kind }) => kind === 'callback'));

/** Adds the call, which ends the program if it is refused, and gives what the next link is called on. */
function addCall(
  draft: Draft,
  { objects }: SurfaceState,
  { entry, givesPromise }: EntryState,
  holder: Value,
  args: Value[],
): Value {
  const call = {
    ...makeCall(draft.nextId, entry, accessOf(entry, true), holder, undefined, args, givesPromise),
    caught: undefined,
  };
  draft.add(call);
  // A link that has never given a new object changes its receiver.
  const made = objects.handlesOf([call]).find(({ id, path }) => id === call.id && !path);
  return made ? refTo(made) : entry.owner === undefined ? { kind: 'ref', id: call.id } : holder;
}

/** Follows each declared way to make or to configure an object with the methods that do its work. */
export class Chains implements Strategy {
  private readonly plans = new Map<EntryState, Plan | undefined>();

  *propose(state: EntryState, surface: SurfaceState, draft: Draft): Iterable<Program> {
    if (!this.plans.has(state)) this.plans.set(state, planFor(state, surface));
    const plan = this.plans.get(state);
    if (!plan) return;
    const idleLinks = plan.links.filter(({ entry, blocks }) => !entry.native && blocks === 0);
    state.timeFactor = 1 + idleLinks.length / plan.ends.length;
    const { random } = draft;
    const finished = (end: EntryState) => end.properSeeds.filter((seed) => hasFinished(end, seed));
    const own = finished(state);
    // An object that one end has worked on is likely to do for the others.
    const starts = own.length > 0 ? own : plan.ends.flatMap((end) => finished(end).slice(0, 1));
    const end = (holder: Value) => {
      const args = own[0]?.call.args;
      const plain = () => argumentsOf(draft, state.entry, random.pick(state.declared));
      return endWith(
        draft,
        { holder },
        args?.every((arg) => arg.kind === 'done' || standsAlone(arg)) ? args : plain(),
      );
    };
    const follow = (holder: Value, { state: called, variant }: Option) =>
      end(addCall(draft, surface, called, holder, argumentsOf(draft, called.entry, variant)));

    for (let drawn = 0; drawn < DRAWN_PER_SLICE;) {
      const maker = starts.length === 0 || random.chance(0.15) ? plan.makerOptions.shift() : undefined;
      if (maker) {
        draft.restart();
        yield follow(holderOf(maker.state.entry), maker);
        continue;
      }
      if (starts.length === 0) return;
      const link = own.length > 0 ? plan.linkOptions.shift() : undefined;
      const start = link ? starts[0]! : random.pick(starts);
      draft.restart(start);
      if (link) yield follow(start.call.holder, link);
      else {
        drawn++;
        yield end(addDrawnLinks(draft, surface, plan.links, start.call.holder));
      }
    }
  }
}

/** Some links, with arguments that they have accepted, or nearly those. */
function addDrawnLinks(draft: Draft, surface: SurfaceState, links: EntryState[], receiver: Value): Value {
  const { random } = draft;
  let holder = receiver;
  for (let left = random.below(MOST_LINKS + 1); left > 0 && draft.hasRoom; left--) {
    const link = random.pick(links);
    const accepted = link.properSeeds.map(({ call }) => call.args).filter((args) => args.every(standsAlone));
    const args =
      accepted.length > 0
        ? random.pick(accepted)
        : argumentsOf(draft, link.entry, random.pick(link.declared));
    holder = addCall(
      draft,
      surface,
      link,
      holder,
      random.chance(0.5) ? changeOne(draft, args, link.signature.params, false) : args,
    );
  }
  return holder;
}
