// Changes one chunk of a binary file, or the list of its chunks, and leaves the rest valid.
import { chunksOf, containerOf, type Container } from './containers.js';
import { early, pickOne } from './edits.js';
import { LONGEST_MUTANT, mutateBytes } from './mutate-bytes.js';
import type { ByteHelp, Dice } from './mutator.js';

/** One integer of the chunk gets a value at an edge, or one near its own. */
function withField(chunk: Buffer, { isBigEndian }: Container, random: Dice): Buffer {
  const width = Math.min(pickOne([1, 1, 2, 4], random)!, chunk.length);
  const places = chunk.length - width + 1;
  const at = random.below(2) ? random.below(places) : early(places, random);
  const limit = 256 ** width;
  const old = isBigEndian ? chunk.readUIntBE(at, width) : chunk.readUIntLE(at, width);
  const choices = [0, 1, limit / 2 - 1, limit / 2, limit - 1, old + 1, old + limit - 1, 2 * old];
  const value = pickOne([...choices, random.below(17), random.below(256)], random)! % limit;
  const changed = Buffer.from(chunk);
  if (isBigEndian) changed.writeUIntBE(value, at, width);
  else changed.writeUIntLE(value, at, width);
  return changed;
}

function changeChunks(chunks: Buffer[], container: Container, random: Dice, help: ByteHelp): Uint8Array[] {
  const at = random.below(chunks.length);
  const chunk = chunks[at]!;
  const roll = random.below(16);
  if (roll < 8) return chunks.with(at, withField(chunk, container, random));
  if (roll < 11) return chunks.with(at, Buffer.from(mutateBytes(chunk, random, help)));
  if (roll === 11) return chunks.toSpliced(at, 1);
  if (roll === 12) return chunks.toSpliced(at, 1).toSpliced(random.below(chunks.length), 0, chunk);
  const other = Buffer.from(pickOne(help.others, random) ?? []);
  const choices = roll > 13 && containerOf(other) === container ? chunksOf(other, container) : chunks;
  return chunks.toSpliced(at, random.below(2), pickOne(choices, random)!);
}

/** Never changes `bytes`, which must be a file of that container. */
export function mutateContainer(bytes: Buffer, container: Container, random: Dice, help: ByteHelp): Buffer {
  const chunks = changeChunks(chunksOf(bytes, container), container, random, help);
  const mutant = Buffer.concat([bytes.subarray(0, container.headerLength), ...chunks]).subarray(
    0,
    LONGEST_MUTANT,
  );
  container.repair?.(mutant, chunksOf(mutant, container));
  return mutant;
}
