import { programOf, type Seed } from '../../mutate/slice.js';
import { changePlace, placesOf } from '../../program/places.js';
import type { Program } from '../../program/program.js';
import { bytesIn, isContent, textIn, withContent } from '../../program/text.js';
import type { EntryState } from '../entry-state.js';
import type { Strategy } from './strategy.js';

const LONGEST_TEXT = 400;
const MOST = { waitingInPlace: 200, tried: 20_000 };

interface Progress {
  tried: Set<string>;
  /** Apart for each place, so that a document's many words leave turns for an option's few. */
  waiting: Map<string, Program[]>;
}

/** Swaps each keyword in a kept call's texts for the others that the code compares with beside it, once each. */
export class SwappedWords implements Strategy {
  private readonly progress = new Map<EntryState, Progress>();

  onAccepted(state: EntryState, seed: Seed): void {
    const { call } = seed;
    const progress = this.progress.get(state) ?? { tried: new Set(), waiting: new Map() };
    this.progress.set(state, progress);
    const { tried, waiting }: Progress = progress;
    for (const { path, spot, value } of call.self ? [] : placesOf(call.args)) {
      if (!isContent(value)) continue;
      const bytes = bytesIn(value);
      const text = bytes && bytes.length <= LONGEST_TEXT ? textIn(bytes) : undefined;
      if (text === undefined) continue;
      const place = path.join('.');
      const programs = waiting.get(place) ?? [];
      for (const { word, other } of state.alternatives.swapsIn(text)) {
        const key = `${place} ${word} ${other}`;
        if (tried.has(key) || tried.size >= MOST.tried || programs.length >= MOST.waitingInPlace) continue;
        tried.add(key);
        const swapped = withContent(
          value,
          text.replace(word, () => other),
        );
        programs.push(
          programOf({ ...seed, call: { ...call, args: changePlace(call.args, spot, () => swapped) } }),
        );
      }
      if (programs.length > 0) waiting.set(place, programs);
    }
  }

  *propose(state: EntryState): Iterable<Program> {
    const waiting = this.progress.get(state)?.waiting;
    // A place that is put back comes last, and the loop gets to it again.
    for (const [place, programs] of waiting ?? []) {
      const program = programs.shift()!;
      waiting!.delete(place);
      if (programs.length > 0) waiting!.set(place, programs);
      yield program;
    }
  }
}
