// What an entry is worth, before its gains count.
import { isPrivate } from '../target/entry-names.js';
import type { EntryState } from './entry-state.js';
import type { SurfaceState } from './surface-state.js';
import { TUNING } from './tuning.js';

export interface Candidate {
  surface: SurfaceState;
  state: EntryState;
}

/** A helper that has shown nothing new for so many slices has given what it has. */
const HELPER_PATIENCE = 4;

function needsHelp({ entry, accepted, slices, signature }: EntryState): boolean {
  const takesHandle = signature.params.some(({ shapes }) =>
    shapes.some(({ type }) => type === 'handle' || type === 'object'),
  );
  return entry.owner !== undefined || takesHandle || (accepted === 0 && slices > 2);
}

/** It works, and runs no native code where others are seen to. New JavaScript errors would keep it in favour for ever. */
export const seemsPureJavaScript = ({ surface, state }: Candidate): boolean =>
  surface.name === 'public' &&
  surface.callsNatives &&
  state.accepted > 0 &&
  state.calls >= TUNING.firstPrograms &&
  !state.callsNative &&
  state.timeFactor === 1;

export const lacksReceiver = ({ surface, state }: Candidate): boolean =>
  state.entry.owner !== undefined && surface.receiversOf(state).length === 0;

export class Priors {
  private readonly counts = { public: 0, native: 0, leftOut: 0, near: 0 };
  private readonly fuzzed = new Set<SurfaceState>();
  private readonly needy = new Set<SurfaceState>();

  /** Whether other executors fuzz the entry, beside the GPU. */
  constructor(private readonly isServedElsewhere: (candidate: Candidate) => boolean) {}

  /** How many entries the budget is for. */
  get size(): number {
    return Math.max(1, this.counts.public + this.counts.native);
  }

  /** Takes in how things stand. That reads every entry, and need not be done for each job. */
  survey(candidates: Candidate[]): void {
    const { counts, fuzzed, needy } = this;
    Object.assign(counts, { public: 0, native: 0, leftOut: 0, near: 0 });
    needy.clear();
    for (const { surface, state } of candidates) {
      if (state.isLeftOut) counts.leftOut++;
      if (state.reachesChange) counts.near++;
      if (!state.isFuzzed) continue;
      counts[surface.name]++;
      fuzzed.add(surface);
      if (!needy.has(surface) && needsHelp(state)) needy.add(surface);
    }
  }

  isOfUse(candidate: Candidate): boolean {
    const { surface, state } = candidate;
    return state.isFuzzed || (state.isLeftOut && this.fuzzed.has(surface)) || this.isHelping(candidate);
  }

  of(candidate: Candidate): number {
    const { surface, state } = candidate;
    const { counts, size } = this;
    const { minor, hopeless } = TUNING;
    if (lacksReceiver(candidate)) return hopeless;
    const factors = [
      state.timeFactor,
      state.accepted > 0 ? 1 : Math.max(minor * minor, 1 / (1 + state.slicesWithoutGain)),
      // Crashes that have brought nothing new are known ones.
      Math.max(hopeless, 1 / (1 + Math.min(state.crashesInRow, state.slicesWithoutGain))),
      state.isFuzzed || this.isHelping(candidate)
        ? 1
        : Math.min(1, (TUNING.leftOut * size) / counts.leftOut / minor),
      state.isFuzzed && !isPrivate(state.entry.name) && state.entry.accessor?.set !== false ? 1 : minor,
      // Users call the public surface, so a binary that exports a whole library beside it gets at most half of the time.
      surface.name === 'public' ? Math.max(TUNING.public, counts.native / Math.max(1, counts.public)) : 1,
      state.reachesChange ? Math.max(1, (TUNING.change * size) / Math.max(1, counts.near)) : 1,
      seemsPureJavaScript(candidate) || this.isServedElsewhere(candidate) ? hopeless : 1,
    ];
    return factors.reduce((product, factor) => product * factor);
  }

  /** The entry that was named may be a member of something that a helper has yet to return. */
  private isHelping({ surface, state }: Candidate): boolean {
    return state.slicesWithoutGain < HELPER_PATIENCE && (this.needy.has(surface) || this.fuzzed.size === 0);
  }
}
