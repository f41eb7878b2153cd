import { deepened, enlarged } from '../../mutate/growth.js';
import type { Random } from '../../mutate/random.js';
import type { Seed } from '../../mutate/slice.js';
import { changePlace, ELEMENT, placesOf } from '../../program/places.js';
import type { Program } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import { rewriteCall } from '../../program/walk.js';
import type { Condition } from './condition-stage.js';

/** The first is for work that grows faster than the depth. The second fills a stack of 8 MiB with the smallest frames. */
const DEPTHS = [2 ** 14, 2 ** 19];
const MOST_PLACES = 4;
/** The addon may copy its input, and make an output as large. */
const COPIES = 3;

function varied({ steps, call }: Seed, grow: (value: Value) => Value[], random: Random): Program[] {
  const places = placesOf(call.args)
    .filter(({ path }) => !path.includes(ELEMENT))
    .map(({ path, value }) => ({ path, grown: grow(value) }))
    .filter(({ grown }) => grown.length > 0);
  return random.some(places, MOST_PLACES).flatMap(({ path, grown }) =>
    grown.map((value) => ({
      steps: [...steps, { ...call, args: changePlace(call.args, path, () => value) }],
    })),
  );
}

/** An entry may demand that its buffers are equally long. */
function withAllBuffers({ steps, call }: Seed, size: number): Program[] {
  const value = (old: Value) => (old.kind === 'bytes' ? enlarged(old, size).at(-1)! : old);
  const hasMany = call.args.filter(({ kind }) => kind === 'bytes').length > 1;
  return hasMany ? [{ steps: [...steps, rewriteCall(call, { value })] }] : [];
}

/** Makes accepted inputs deep in one round, and large in the next. */
export function size(random: Random, memoryBytes: number): Condition {
  const powers = [16, 24, 31].filter((power) => COPIES * 2 ** power < memoryBytes);
  return {
    name: 'size',
    batch: 6,
    notesMemory: true,
    programsFor(seeds, round) {
      // The smallest shows least of a format, so the first rounds take the largest too.
      const chosen = round < 2 ? [...new Set([seeds[0]!, seeds.at(-1)!])] : [random.pick(seeds)];
      const beside = round < 2 ? 1 : random.below(3) - 1;
      const deep = (seed: Seed) =>
        DEPTHS.flatMap((depth) => varied(seed, (value) => deepened(value, depth), random));
      const large = (seed: Seed) =>
        powers.flatMap((power) => [
          ...varied(seed, (value) => enlarged(value, 2 ** power + beside), random),
          ...withAllBuffers(seed, 2 ** power + beside),
        ]);
      const deepOnes = round % 2 === 0 ? chosen.flatMap(deep) : [];
      // A size that has overflowed gives a small block, whose end a guard shows at once.
      const guarded = (program: Program): Program => ({ ...program, watch: { heap: 'after' } });
      const programs = deepOnes.length > 0 ? deepOnes : chosen.flatMap(large).map(guarded);
      return programs.length > 0 ? programs : undefined;
    },
  };
}
