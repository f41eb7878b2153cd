import type { Draft } from '../../mutate/draft.js';
import { endWith, startFor } from '../../mutate/endings.js';
import { movableValues, placesTaking } from '../../mutate/recombine.js';
import type { Seed } from '../../mutate/slice.js';
import { argumentsOf } from '../../mutate/variants.js';
import { changePlace } from '../../program/places.js';
import type { Program } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { Strategy } from './strategy.js';
import { siblingGroupOf } from './siblings.js';

/** An entry's first values are offered to all its siblings, since the sources' programs come before generated ones. */
const MOST = { offeredByEntry: 6, placesForValue: 3, offeredInSlice: 8, drawnInSlice: 2 };

/** Passes a value that one entry has accepted to the others that take its type. */
export class SiblingValues implements Strategy {
  private readonly offers = new Map<string, { from: EntryState; value: Value }[]>();
  private readonly offered = new Map<EntryState, Set<string>>();
  /** How many of its group's offers each entry has had. */
  private readonly seen = new Map<EntryState, number>();

  onAccepted(from: EntryState, seed: Seed): void {
    const offered = this.offered.get(from) ?? new Set<string>();
    const offers = this.offers.get(siblingGroupOf(from.entry)) ?? [];
    this.offered.set(from, offered);
    this.offers.set(siblingGroupOf(from.entry), offers);
    for (const value of offered.size < MOST.offeredByEntry ? movableValues(seed) : []) {
      const key = JSON.stringify(value);
      if (offered.size < MOST.offeredByEntry && !offered.has(key)) offers.push({ from, value });
      offered.add(key);
    }
  }

  *propose(state: EntryState, surface: SurfaceState, draft: Draft): Iterable<Program> {
    const { random } = draft;
    const { params, receivers } = draft.brief.focus;
    const [seed] = state.properSeeds;
    if (params.length === 0 || (state.entry.owner !== undefined && receivers.length === 0)) return;
    const isOther = (from: EntryState) => from !== state && surface.entries.get(from.entry.name) === from;
    function* passing(value: Value, mostPlaces: number): Iterable<Program> {
      for (const path of random.some(placesTaking(value, params, seed?.call.args ?? []), mostPlaces)) {
        const callee = startFor(draft, seed);
        if (!callee) return;
        const args = seed?.call.args ?? argumentsOf(draft, state.entry, { params });
        yield endWith(
          draft,
          callee,
          changePlace(args, path, () => value),
        );
      }
    }

    const offers = this.offers.get(siblingGroupOf(state.entry)) ?? [];
    for (
      let at = this.seen.get(state) ?? 0, made = 0;
      at < offers.length && made < MOST.offeredInSlice;
      at++
    ) {
      this.seen.set(state, at + 1);
      for (const program of isOther(offers[at]!.from)
        ? passing(offers[at]!.value, MOST.placesForValue)
        : []) {
        made++;
        yield program;
      }
    }

    // Later values, and those of other groups, move by chance.
    for (let drawn = 0; drawn < MOST.drawnInSlice && this.offers.size > 0; drawn++) {
      const group = random.chance(0.7) ? offers : random.pick([...this.offers.values()]);
      const from = group.length > 0 ? random.pick(group).from : state;
      const values = isOther(from) ? random.some(from.properSeeds, 2).flatMap(movableValues) : [];
      if (values.length > 0) yield* passing(random.pick(values), 1);
    }
  }
}
