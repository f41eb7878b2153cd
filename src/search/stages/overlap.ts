import { onHandles } from '../../mutate/draft.js';
import { onTwoChildren, overlapping } from '../../mutate/overlaps.js';
import type { Random } from '../../mutate/random.js';
import type { Move, Seed } from '../../mutate/slice.js';
import type { Call, Program } from '../../program/program.js';
import type { Condition } from './condition-stage.js';

const OTHERS = 4;
const REPEATS = 8;

/** The move as a call on the seed's objects, if the seed has all that it needs. */
const onObjectsOf = ({ handles }: Seed, move: Move): Call | [] =>
  (move.needs.length > 0 && onHandles(move, (need) => handles.findLast(({ type }) => type === need.type))) ||
  [];

/** Starts many async calls at once, and meanwhile closes, changes or uses their objects. */
export function overlap(random: Random, forcesSchedules: boolean): Condition {
  return {
    name: 'overlap',
    batch: 6,
    programsFor(seeds, round, { objects }) {
      const asynchronous = seeds.filter(({ call }) => call.wait);
      if (asynchronous.length === 0) return undefined;
      const seed = round === 0 ? asynchronous[0]! : random.pick(asynchronous);
      const moves = objects.latestMoves.filter(({ call }) => call.entry !== seed.call.entry);
      const usable = (some: Move[]) =>
        random.some(
          some.flatMap((move) => onObjectsOf(seed, move)),
          OTHERS,
        );
      const meanwhile = [
        ...usable(moves.filter(({ closes }) => closes > 1)),
        ...usable(moves.filter(({ closes }) => closes <= 1)),
      ];
      // Guards slow the allocator and so change the schedule, which is why some rounds go without.
      const watch: Program['watch'] = {
        ...(round % 2 === 0 && { heap: 'after' }),
        ...(round > 0 && forcesSchedules && { schedule: 1 + random.below(2 ** 30) }),
      };
      return [...overlapping(seed, meanwhile), ...onTwoChildren(seed)].map((program) => ({
        ...program,
        repeat: REPEATS,
        watch,
      }));
    },
  };
}
