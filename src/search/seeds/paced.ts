import { Draft } from '../../mutate/draft.js';
import { featuresOf } from '../../mutate/features.js';
import type { Seed, Slice } from '../../mutate/slice.js';
import { callsOf, type Program } from '../../program/program.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import { MOST_PER_SLICE, type SeedSource } from './seed-source.js';

/** Of an entry's programs, at most this share is proposed, after a few to start with. */
const SHARE = 0.5;
const FIRST_PROGRAMS = 4;

/** Makes programs for an entry on demand, and may have more of them than there is time for. */
export interface Proposer {
  onAccepted?(state: EntryState, seed: Seed): void;
  /** It is asked anew before each slice, and may be left at any point. Each program ends with a call to the entry. */
  propose(state: EntryState, surface: SurfaceState, draft: Draft): Iterable<Program>;
}

function isAvoided(program: Program, { avoid, focus }: Slice): boolean {
  const call = avoid.length > 0 ? callsOf(program).at(-1) : undefined;
  return !!call && featuresOf(program, call, focus.params).some((feature) => avoid.includes(feature));
}

/** Lets the proposers take turns, as fast as the entry gets through its programs, so that the ordinary search goes on. */
export function paced(proposers: Proposer[]): SeedSource {
  const counts = new Map<EntryState, number>();
  return {
    onAccepted: (state, seed) => proposers.forEach((proposer) => proposer.onAccepted?.(state, seed)),
    take(state, surface, slice) {
      const given = counts.get(state) ?? 0;
      const room = Math.min(MOST_PER_SLICE, Math.floor(FIRST_PROGRAMS + SHARE * state.programs) - given);
      if (room <= 0 || state.queued.length > 0) return [];
      const draft = new Draft(slice);
      draft.random.restart(slice.seed, -1);
      // What is dear is drawn as rarely as late in a slice.
      draft.index = 10_000;
      const all = proposers.map((proposer) => proposer.propose(state, surface, draft)[Symbol.iterator]());
      const first = state.slices % all.length;
      const turns = [...all.slice(first), ...all.slice(0, first)];
      const programs: Program[] = [];
      for (let turn = turns.shift(); turn && programs.length < room; turn = turns.shift()) {
        const next = turn.next();
        if (next.done) continue;
        programs.push(next.value);
        turns.push(turn);
      }
      // Most are proposed only once, so a suspicion drops them only where they may stall.
      const allowed = programs.filter(
        (program) => surface.mayRun(program) && !(state.stalls > 0 && isAvoided(program, slice)),
      );
      counts.set(state, given + allowed.length);
      return allowed;
    },
  };
}
