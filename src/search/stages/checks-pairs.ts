// Programs in which one entry keeps something and another may release it. No single seed holds both calls,
// since the search's child had been left in that state by earlier programs.
import type { Seed } from '../../mutate/slice.js';
import { familyOf } from '../../program/family.js';
import type { Call, Step } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import { nextId, shiftIds } from '../../program/walk.js';
import type { Message } from '../../protocol/messages.js';
import { wordsOf } from '../../support/name-words.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';

const MOST_PARTNERS = 6;
const PATIENT_SLICES = 3;
/** An entry that the watchdog has stopped so often is left out of the checks. */
export const MOST_STALLS = 4;

/** The entries that are likeliest to share a state with this one: those with words of its name, and its neighbours. */
function partnersOf({ entries }: SurfaceState, own: EntryState): EntryState[] {
  const all = [...entries.values()];
  const [place, words] = [all.indexOf(own), new Set(wordsOf(own.entry.name))];
  return all
    .map((state, at) => ({
      state,
      shared: wordsOf(state.entry.name).filter((word) => words.has(word)).length,
      distance: Math.abs(at - place),
    }))
    .filter(({ state }) => state !== own && state.isFuzzed)
    .sort((one, other) => other.shared - one.shared || one.distance - other.distance)
    .slice(0, MOST_PARTNERS)
    .map(({ state }) => state);
}

/**
 * The keeper's call, and then the partner's: with the keeper's result, or with the keeper's own arguments.
 * These are two programs, since a second release may be a fault of its own that hides what the first loses.
 */
function paired(keeper: Seed, partner: Seed, sharesReceiver: boolean, mostArguments: number): Seed[] {
  const steps: Step[] = [...keeper.steps];
  const add = (step: Extract<Step, { id: number }>): Value => {
    const id = nextId(steps);
    steps.push({ ...step, id });
    return { kind: 'ref', id };
  };
  const given = keeper.call.args.map((value) =>
    value.kind === 'ref' || value.kind === 'done' ? value : add({ op: 'let', id: 0, value }),
  );
  const result = add({ ...keeper.call, args: given, caught: true });
  const own = shiftIds([...partner.steps, partner.call], nextId(steps));
  const last = own.pop() as Call;
  steps.push(...own);
  const call = sharesReceiver ? { ...last, holder: keeper.call.holder } : last;
  const families = keeper.call.args.map(familyOf);
  const shared = call.args.map((value, at) => {
    const like = families[at] === familyOf(value) ? at : families.indexOf(familyOf(value));
    return value.kind === 'done' || given[like]?.kind === 'done' ? value : (given[like] ?? value);
  });
  // One that ignores what it does not know accepts a call without arguments, which is then its smallest.
  const args =
    shared.length > 0 ? shared : given.filter(({ kind }) => kind !== 'done').slice(0, mostArguments);
  const lists = mostArguments > 0 && args[0]?.kind !== 'done' ? [[result, ...args.slice(1)], args] : [args];
  return lists.map((list) => ({
    steps,
    call: { ...call, args: list, id: nextId(steps) },
    handles: [],
    accepted: true,
    weight: 1,
  }));
}

interface Pair {
  surface: SurfaceState;
  keeper: EntryState;
  partner: EntryState;
}

/** A partner that needs the keeper's call may never have been accepted. Its last refusal has got furthest. */
const seedOf = ({ properSeeds, seeds, slices }: EntryState) =>
  properSeeds[0] ?? (slices >= PATIENT_SLICES ? seeds.all.findLast(({ call }) => !call.self) : undefined);

const isReady = ({ keeper, partner }: Pair) =>
  keeper.properSeeds.length > 0 && !!seedOf(partner) && Math.max(keeper.stalls, partner.stalls) < MOST_STALLS;

/** It has both accepted and refused the same program, so it lives on what other calls have left. */
function isDependent({ seeds }: EntryState): boolean {
  const textOf = ({ steps, call }: Seed) => JSON.stringify([steps, call.self, call.args]);
  const accepted = new Set(seeds.accepted.map(textOf));
  return seeds.all.some((seed) => !seed.accepted && accepted.has(textOf(seed)));
}

const isMethod = ({ call }: Seed) => call.holder.kind === 'ref';

/** The entries that keep things, and the pairs that have yet to be tried. */
export class Pairs {
  private readonly keepers = new Set<EntryState>();
  private readonly dependents = new Set<EntryState>();
  private readonly known = new Set<string>();
  private waiting: Pair[] = [];

  noteKeepers(surface: SurfaceState, messages: Message[]): void {
    for (const message of messages) {
      const keeper = message.type === 'keeps' && surface.entries.get(message.entry);
      if (!keeper || this.keepers.has(keeper)) continue;
      this.keepers.add(keeper);
      for (const partner of partnersOf(surface, keeper)) this.add({ surface, keeper, partner });
    }
  }

  /** An entry that keeps only a few things is not seen to keep any, so the pairs are also sought from the other side. */
  noteIfDependent(surface: SurfaceState, partner: EntryState): void {
    if (this.dependents.has(partner) || !isDependent(partner)) return;
    this.dependents.add(partner);
    for (const keeper of partnersOf(surface, partner)) this.add({ surface, keeper, partner });
  }

  private add(pair: Pair): void {
    const key = JSON.stringify([pair.surface.name, pair.keeper.entry.name, pair.partner.entry.name]);
    if (!this.known.has(key)) this.waiting.push(pair);
    this.known.add(key);
  }

  hasKeeper(names: string[]): boolean {
    return [...this.keepers].some(({ entry }) => names.includes(entry.name));
  }

  get readySurface(): SurfaceState | undefined {
    return this.waiting.find(isReady)?.surface;
  }

  /** Those whose calls are both known by now. */
  take(surface: SurfaceState | undefined, most: number): Seed[] {
    // One that keeps things itself is seldom the one that releases them.
    this.waiting = this.waiting.filter(({ partner }) => !this.keepers.has(partner));
    const taken = this.waiting.filter((pair) => pair.surface === surface && isReady(pair)).slice(0, most);
    this.waiting = this.waiting.filter((pair) => !taken.includes(pair));
    return taken.flatMap(({ keeper, partner }) => {
      const [first, second] = [keeper.properSeeds[0]!, seedOf(partner)!];
      const typeOf = (seed: Seed) =>
        isMethod(seed) && surface?.objects.typeOf(seed.call.holder, seed.handles);
      const sharesReceiver = !!typeOf(first) && typeOf(first) === typeOf(second);
      return paired(first, second, sharesReceiver, partner.signature.mostArguments);
    });
  }
}
