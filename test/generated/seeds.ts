import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { judge } from './judge.js';
import { ROOT } from './project.js';

export const CLI = join(ROOT, 'dist/cli.js');

/** `met` is of the first night. */
export function testSeeds(rows: { seed: number; mistakes: number; met?: number; addon: string }[]) {
  test.each(rows)(
    'seed $seed gets the right verdicts: $addon',
    async ({ seed, mistakes, met = mistakes }) => {
      expect(await judge(seed, scratch(), CLI)).toEqual({
        wrong: [],
        planted: mistakes,
        met,
        causes: Array(met).fill(1),
      });
    },
  );
}
