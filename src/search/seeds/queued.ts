import { MOST_PER_SLICE, type SeedSource } from './seed-source.js';

/** Joins sources that may give any number of programs. Those wait in the entry's queue, and a few go into each slice. */
export function queued(sources: SeedSource[]): SeedSource {
  return {
    async load(target, executor) {
      for (const source of sources) await source.load?.(target, executor);
    },
    onAccepted: (state, seed) => sources.forEach((source) => source.onAccepted?.(state, seed)),
    take(state, surface, slice) {
      state.queued.push(...sources.flatMap((source) => source.take(state, surface, slice)));
      return state.queued.splice(0, MOST_PER_SLICE).filter((program) => surface.mayRun(program));
    },
    close: () => sources.forEach((source) => source.close?.()),
  };
}
