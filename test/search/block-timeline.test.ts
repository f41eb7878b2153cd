import { expect, test } from 'vitest';
import { BlockTimeline } from '../../src/search/block-timeline.js';

test.each([
  { early: 1000, late: 200, growing: true },
  { early: 1000, late: 20, growing: false },
  { early: 20, late: 3, growing: false },
])('$late blocks in the last quarter after $early: growing is $growing', ({ early, late, growing }) => {
  const timeline = new BlockTimeline();
  timeline.add(early, 1);
  timeline.add(late, 9);
  expect(timeline.isGrowing(10)).toBe(growing);
});
