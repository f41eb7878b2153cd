import { byteLength, type Value } from '../program/value.js';
import { hasWord } from '../support/name-words.js';
import { CUSTOMARY, EDGES, SAMPLE_RATES, STRANGE } from './constants.js';
import type { Draft } from './draft.js';

const namesRate = hasWord(/(sample|sampling)?rate/);

/** The numbers and the sizes among the values and their parts. */
export function measuresOf(values: Value[], found: number[] = []): number[] {
  for (const value of values) {
    if (value.kind === 'number' && typeof value.value === 'number') found.push(value.value);
    else if (value.kind === 'bytes') found.push(value.length, byteLength(value));
    else if (value.kind === 'string') found.push(value.value.length * (value.repeat ?? 1));
    else if (value.kind === 'array') found.push(value.items.length);
    else if (value.kind === 'object') for (const field of value.fields) measuresOf([field.value], found);
  }
  return found;
}

/** At, just under or just past a neighbour's size, or what is left of it, or a product that fits it or wraps. */
export function relatedNumber({ random, neighbours }: Draft): number | undefined {
  const measures = measuresOf(neighbours);
  if (measures.length === 0) return undefined;
  const one = random.pick(measures);
  const other = random.pick(measures) || 1;
  const nudge = random.chance(0.5) ? 0 : random.below(2) * 2 - 1;
  switch (random.below(10)) {
    case 0:
      return one - other + nudge;
    case 1:
      return Math.floor(one / other) + nudge;
    case 2:
      return one * other + nudge;
    case 3:
      return one * other * (1 + random.below(4));
    case 4:
      return random.chance(0.5) ? Math.ceil(2 ** 32 / other) : 2 ** 32 - one;
    case 5:
      return Math.floor(one / (2 << random.below(3))) + nudge;
    default:
      return one + nudge;
  }
}

export function drawNumber(draft: Draft, name = ''): number {
  const { random } = draft;
  const { numbers, pool } = draft.brief.dictionary;
  const roll = random.below(100);
  if (roll < 30 && namesRate(name)) return random.pick(SAMPLE_RATES);
  if (roll < 26) return random.below(3);
  if (roll < 42) return random.below(17);
  if (roll < 54) return relatedNumber(draft) ?? random.below(300);
  if (roll < 64) return random.pick(EDGES);
  if (roll < 71) return random.pick(CUSTOMARY);
  if (roll < 76) return random.pick(SAMPLE_RATES);
  if (roll < 81) return random.pick(STRANGE);
  if (roll < 90 && numbers.length > 0)
    return random.pick(numbers) + (random.chance(0.8) ? 0 : random.below(3) - 1);
  if (roll < 94) return random.below(1 << random.below(31));
  return pool.numbers.length > 0 ? random.pick(pool.numbers) : random.below(1000);
}

/** What a constructor is likely to work with. */
export function sensibleNumber({ random }: Draft): number {
  const roll = random.below(10);
  return roll < 4 ? 1 + random.below(2) : random.pick(roll < 7 ? SAMPLE_RATES : CUSTOMARY);
}

/** Near the old one, or a new one. */
export function retuneNumber(draft: Draft, old: number, name?: string): number {
  const { random } = draft;
  if (!Number.isFinite(old) || random.chance(0.8)) return drawNumber(draft, name);
  const roll = random.below(5);
  return roll === 0
    ? old + 1
    : roll === 1
      ? old - 1
      : roll === 2
        ? old * 2
        : roll === 3
          ? Math.floor(old / 2)
          : -old;
}
