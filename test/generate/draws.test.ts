import { expect, test } from 'vitest';
import { SAMPLE_RATES } from '../../src/generate/constants.js';
import { drawString } from '../../src/generate/data.js';
import { Draft } from '../../src/generate/draft.js';
import { drawNumber } from '../../src/generate/numbers.js';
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
