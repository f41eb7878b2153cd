import { MOST_OF_BACKLOG, MOST_PER_SLICE, type SeedSource } from './seed-source.js';

/** Joins sources that may give any number of programs. Those wait in the entry's queue, and a few go into each slice. */
export function queued(sources: SeedSource[]): SeedSource {
  return {
    async load(target, executor) {
      for (const source of sources) await source.load?.(target, executor);
    },
    onAccepted: (state, seed) => sources.forEach((source) => source.onAccepted?.(state, seed)),
    take(state, surface, slice) {
      state.queued.push(...sources.flatMap((source) => source.take(state, surface, slice)));
      const room = state.queued.length > MOST_OF_BACKLOG ? MOST_OF_BACKLOG : MOST_PER_SLICE;
      // A program that waits twice is to run again after what the first run has taught.
      const next = state.queued.slice(0, room);
      const again = next.findIndex((program, at) => next.indexOf(program) < at);
      return state.queued.splice(0, again < 0 ? room : again).filter((program) => surface.mayRun(program));
    },
    close: () => sources.forEach((source) => source.close?.()),
  };
}
