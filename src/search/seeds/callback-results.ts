import { programOf, type Seed } from '../../mutate/slice.js';
import { changePlace, placesOf } from '../../program/places.js';
import type { Program } from '../../program/program.js';
import { numberValue, stringValue, type Value } from '../../program/value.js';
import type { EntryState } from '../entry-state.js';
import type { Strategy } from './strategy.js';

/** Most seeds never run the callback, so a few get their turn for each place. */
const SEEDS_OF_PLACE = 6;
const MOST_WAITING = 400;

const row = (length: number): Value => ({ kind: 'array', items: Array<Value>(length).fill(numberValue(1)) });

const RESULTS: (Value | 'throw')[] = [
  'throw',
  numberValue(1.5),
  stringValue('a'),
  { kind: 'null' },
  { kind: 'bigint', value: String(2n ** 64n) },
  { kind: 'bytes', view: 'Buffer', length: 1, fill: '' },
  { kind: 'object', fields: [] },
  ...[1, 2, 3].map(row),
];

/** Has each callback that an earlier call of a kept program left with the addon give each sort of result in turn. */
export class CallbackResults implements Strategy {
  private readonly progress = new Map<EntryState, { seeds: Map<string, number>; waiting: Program[] }>();

  onAccepted(state: EntryState, seed: Seed): void {
    const progress = this.progress.get(state) ?? { seeds: new Map<string, number>(), waiting: [] };
    this.progress.set(state, progress);
    const { steps } = programOf(seed);
    for (const [at, step] of seed.steps.entries()) {
      if (step.op !== 'call') continue;
      for (const { path, spot, value } of placesOf(step.args)) {
        const place = `${step.entry} ${path.join('.')}`;
        const count = progress.seeds.get(place) ?? 0;
        if (value.kind !== 'callback' || count >= SEEDS_OF_PLACE || progress.waiting.length > MOST_WAITING)
          continue;
        progress.seeds.set(place, count + 1);
        for (const result of RESULTS) {
          const args = changePlace(step.args, spot, () => ({ ...value, result }));
          progress.waiting.push({ steps: steps.with(at, { ...step, args }) });
        }
      }
    }
  }

  *propose(state: EntryState): Iterable<Program> {
    const waiting = this.progress.get(state)?.waiting ?? [];
    while (waiting.length > 0) yield waiting.pop()!;
  }
}
