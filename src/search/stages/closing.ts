// Calls each entry once after each way of closing its objects, and the objects that those were made from.
import { withPrologue, type Move, type Seed } from '../../mutate/slice.js';
import { afterMove, takenBy } from '../../mutate/swaps.js';
import { GUARDED, type Call, type Program } from '../../program/program.js';
import { isCloser } from '../../target/entry-roles.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import { TUNING } from '../tuning.js';
import type { Condition } from './condition-stage.js';
import { chainOf, onEachMaker } from './makers.js';

/** Any call on an owner may end what it has made, whatever its name. So many entries try each. */
const WITNESSES = 2;
const MOST_OF_ROUND = 16;

type Start = Pick<Seed, 'steps' | 'call' | 'handles'>;

const isOn = ({ needs }: Move, handles: Start['handles']) =>
  handles.some(({ type }) => type === needs[0]?.type);

function* sequels(seed: Seed, surface: SurfaceState): Generator<[Start, Move]> {
  const moves = surface.objects.plainestMoves;
  for (const move of moves) if (isOn(move, seed.handles) && isCloser(move.call.entry)) yield [seed, move];
  for (const whole of onEachMaker(seed, surface)) {
    const steps = whole.slice(0, -1);
    const start = { steps, call: whole.at(-1) as Call, handles: surface.objects.handlesOf(steps) };
    const taken = takenBy(start);
    for (const move of moves) if (isOn(move, start.handles) && !isOn(move, taken)) yield [start, move];
  }
}

export function closing(): Condition {
  /** For each chain and move, the entries that have come after it. */
  const followers = new Map<string, Set<string>>();
  const finishedAt = new Map<EntryState, string>();
  const knownOf = ({ seeds }: EntryState, { objects }: SurfaceState) =>
    `${seeds.known.size} ${objects.variety}`;
  return {
    name: 'closing',
    prior: TUNING.checks,
    batch: 32,
    asksEachOnce: true,
    isDue: (state, surface) => finishedAt.get(state) !== knownOf(state, surface),
    programsFor(seeds, _round, surface, state) {
      const seed = seeds.find(({ handles }) => handles.length > 0);
      const programs: Program[] = [];
      for (const [start, move] of seed ? sequels(seed, surface) : []) {
        const key = `${surface.name} ${chainOf([...start.steps, move.call])}`;
        const tried = followers.get(key) ?? new Set<string>();
        if (tried.has(state.entry.name) || (tried.size >= WITNESSES && !isCloser(move.call.entry))) continue;
        const steps = afterMove(start, move);
        followers.set(key, tried.add(state.entry.name));
        if (steps) programs.push(withPrologue(surface.cudaPrologue.steps, { steps, watch: GUARDED }));
        if (programs.length >= MOST_OF_ROUND) return programs;
      }
      finishedAt.set(state, knownOf(state, surface));
      return programs;
    },
  };
}
