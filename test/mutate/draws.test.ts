import { expect, test } from 'vitest';
import { SAMPLE_RATES } from '../../src/mutate/constants.js';
import { drawSize, drawString } from '../../src/mutate/data.js';
import { Draft } from '../../src/mutate/draft.js';
import { drawNumber } from '../../src/mutate/numbers.js';
import { exported, sliceFor } from './slices.js';

const DRAWS = 4000;

function drawn<Item>(draw: (draft: Draft) => Item): Item[] {
  const draft = new Draft(sliceFor({ entry: exported('f') }));
  return Array.from({ length: DRAWS }, () => draw(draft));
}

const shareOf = (matches: (draft: Draft) => boolean) => drawn(matches).filter(Boolean).length / DRAWS;

test.each([
  ...['rate', 'sampleRate', 'sample_rate', 'samplerate', 'rateHz'].map((name) => [name, true] as const),
  ...['state', 'date', 'rotate', 'accurate'].map((name) => [name, false] as const),
])('a number named %s is often a sample rate: %s', (name, isOften) => {
  expect(shareOf((draft) => SAMPLE_RATES.includes(drawNumber(draft, name))) > 0.2).toBe(isOften);
});

test.each([
  ...['path', 'filename', 'outDir', 'log_file', 'location'].map((name) => [name, true] as const),
  ...['direction', 'profile', 'allocation', 'xpath'].map((name) => [name, false] as const),
])('a string named %s is often a path: %s', (name, isOften) => {
  expect(shareOf((draft) => drawString(draft, name).kind === 'path') > 0.4).toBe(isOften);
});

test('large odd sizes are drawn at random, and none is a favourite', () => {
  const isBesidePower = (size: number) =>
    [size - 1, size + 1].some((near) => Number.isInteger(Math.log2(near)));
  const odd = drawn((draft) => drawSize(draft)).filter(
    (size) => size > 300 && size % 2 === 1 && !isBesidePower(size),
  );
  expect(odd.length).toBeGreaterThan(10);
  expect(new Set(odd).size).toBeGreaterThan(0.9 * odd.length);
});
