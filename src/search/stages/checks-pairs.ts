// Programs in which one entry keeps something and another may release it. No single seed holds both calls,
// since the search's child had been left in that state by earlier programs.
import type { Seed } from '../../generate/slice.js';
import { familyOf } from '../../program/family.js';
import type { Call, Step } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import { nextId, shiftIds } from '../../program/walk.js';
import { wordsOf } from '../../support/name-words.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';

const MOST_PARTNERS = 6;

/** The entries that are likeliest to release what `keeper` keeps: those with words of its name, and its neighbours. */
export function partnersOf({ entries }: SurfaceState, keeper: EntryState): EntryState[] {
  const all = [...entries.values()];
  const [place, words] = [all.indexOf(keeper), new Set(wordsOf(keeper.entry.name))];
  return all
    .map((state, at) => ({
      state,
      shared: wordsOf(state.entry.name).filter((word) => words.has(word)).length,
      distance: Math.abs(at - place),
    }))
    .filter(({ state }) => state !== keeper && state.isFuzzed)
    .sort((one, other) => other.shared - one.shared || one.distance - other.distance)
    .slice(0, MOST_PARTNERS)
    .map(({ state }) => state);
}

/** The keeper's call, and then the partner's: with the keeper's result, and with the keeper's own arguments. */
export function paired(keeper: Seed, partner: Seed, sharesReceiver: boolean, mostArguments: number): Seed {
  const steps: Step[] = [...keeper.steps];
  const add = (step: Extract<Step, { id: number }>): Value => {
    const id = nextId(steps);
    steps.push({ ...step, id });
    return { kind: 'ref', id };
  };
  const given = keeper.call.args.map((value) =>
    value.kind === 'ref' || value.kind === 'done' ? value : add({ op: 'let', id: 0, value }),
  );
  const result = add({ ...keeper.call, args: given });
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
  if (mostArguments > 0 && args[0]?.kind !== 'done')
    add({ ...call, args: [result, ...args.slice(1)], caught: true });
  return { steps, call: { ...call, args, id: nextId(steps) }, handles: [], accepted: true, weight: 1 };
}
