// On a GPU each crash costs a context. A binding whose shared helpers crash on odd arguments would spend them all on
// that, so most of its slices then keep to plain ones.
import { fits, slotAt } from '../mutate/arguments.js';
import type { Seed } from '../mutate/slice.js';
import { placesOf } from '../program/places.js';
import type { Slot } from '../program/shape.js';
import type { EntryState } from './entry-state.js';

const ENTRIES_OF_A_SHARED_FAULT = 3;
const BOLD_EVERY = 4;

/** The features that a plain slice avoids. */
export const NOT_PLAIN = ['misfit', 'this wrong'];

/** Where a number or a buffer will do, containers are left out. */
export const plainParams = (params: Slot[]): Slot[] =>
  params.map((slot) => {
    const simple = slot.shapes.filter(({ type }) => type !== 'object' && type !== 'array');
    return simple.some(({ type }) => type === 'number' || type === 'bytes')
      ? { ...slot, shapes: simple }
      : slot;
  });

export const isPlain = ({ call }: Seed, params: Slot[]): boolean =>
  !call.self &&
  placesOf(call.args).every(({ path, value }) => value.kind === 'ref' || fits(value, slotAt(params, path)));

export class CardCrashes {
  private readonly entriesAt = new Map<string, Set<EntryState>>();
  hasSharedFault = false;

  note(state: EntryState, cause: string): void {
    const entries = (this.entriesAt.get(cause) ?? new Set()).add(state);
    this.entriesAt.set(cause, entries);
    this.hasSharedFault ||= entries.size >= ENTRIES_OF_A_SHARED_FAULT;
  }

  wantsPlain({ slices }: EntryState): boolean {
    return this.hasSharedFault && slices > 0 && slices % BOLD_EVERY !== BOLD_EVERY - 1;
  }
}
