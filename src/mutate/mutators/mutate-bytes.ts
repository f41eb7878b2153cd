// Changes a buffer, or the UTF-8 bytes of a string.
import { noteMutator } from '../trail.js';
import { flipBit, nudgeByte, setByte, setCharacter } from './change-byte.js';
import { pickOne } from './edits.js';
import { Mutant } from './mutant.js';
import type { ByteHelp, Dice, Mutator } from './mutator.js';
import { onlyToken, putEdge, putNumber, putToken, satisfyComparison } from './put-value.js';
import { appendZeros, insertByte, putRun, removePiece, truncate } from './resize.js';
import { borrowPiece, copyPiece, crossOver } from './splice.js';

export const LONGEST_MUTANT = 64 * 1024;

/** Each is chosen in proportion to its weight. */
export const MUTATORS: [mutator: Mutator, weight: number][] = [
  [setByte, 4],
  [putToken, 4],
  [putNumber, 4],
  [satisfyComparison, 4],
  [flipBit, 1],
  [nudgeByte, 1],
  [setCharacter, 1],
  [putEdge, 1],
  [putRun, 1],
  [insertByte, 1],
  [appendZeros, 1],
  [removePiece, 1],
  [truncate, 1],
  [copyPiece, 1],
  [onlyToken, 1],
  [borrowPiece, 1],
  [crossOver, 1],
];

const WEIGHTED = MUTATORS.flatMap(([mutator, weight]) => Array<Mutator>(weight).fill(mutator));

/** Mostly one change, so that what made the input worth keeping survives. */
export function mutateInPlace(mutant: Mutant, random: Dice, help: ByteHelp): void {
  for (let left = random.below(4) === 0 ? 2 + random.below(3) : 1; left > 0; left--) {
    const mutator = pickOne(WEIGHTED, random)!;
    const hasApplied = mutator(mutant, random, help) !== false;
    if (!hasApplied) setByte(mutant, random, help);
    noteMutator(hasApplied ? mutator : setByte);
  }
}

const workspace = new Mutant(LONGEST_MUTANT);

/** Never changes `bytes`. */
export function mutateBytes(bytes: Uint8Array, random: Dice, help: ByteHelp): Uint8Array {
  workspace.load(bytes);
  mutateInPlace(workspace, random, help);
  return Buffer.from(workspace.content);
}
