// Changes a text by its tokens and subtrees.
import { outlineOf, type Outline } from '../../program/outline.js';
import { noteMutator } from '../trail.js';
import {
  emptySubtree,
  insertSubtree,
  nestSubtree,
  onlyStatement,
  removeSubtree,
  repeatSubtree,
  replaceSubtree,
  swapSubtrees,
  wrapSubtree,
} from './change-subtree.js';
import {
  changeMark,
  endAtToken,
  extendOperation,
  insertTerm,
  putAwkwardText,
  putKin,
  putEdgeNumber,
  putWord,
  replaceTerm,
  replaceToken,
} from './change-token.js';
import { pickOne } from './edits.js';
import { LONGEST_MUTANT } from './mutate-bytes.js';
import type { Dice } from './mutator.js';
import type { TextHelp, TextMutator } from './text-edits.js';

/** Each is chosen in proportion to its weight. */
const MUTATORS: [mutator: TextMutator, weight: number][] = [
  [replaceSubtree, 8],
  [insertSubtree, 7],
  [replaceToken, 7],
  [replaceTerm, 6],
  [putKin, 7],
  [putEdgeNumber, 5],
  [extendOperation, 4],
  [putWord, 3],
  [insertTerm, 3],
  [removeSubtree, 3],
  [wrapSubtree, 3],
  [repeatSubtree, 2],
  [swapSubtrees, 2],
  [nestSubtree, 2],
  [emptySubtree, 1],
  [onlyStatement, 1],
  [changeMark, 1],
  [putAwkwardText, 1],
  [endAtToken, 1],
];

const WEIGHTED = MUTATORS.flatMap(([mutator, weight]) => Array<TextMutator>(weight).fill(mutator));
const TRIES = 6;
/** Outlining a longer mutant for a second change would cost more than the call. */
const LONGEST_CHANGED_TWICE = 1024;

function changeOnce(outline: Outline, random: Dice, help: TextHelp): string {
  for (let left = TRIES; left > 0; left--) {
    const mutator = pickOne(WEIGHTED, random)!;
    const mutant = mutator(outline, random, help);
    if (mutant === undefined || mutant === outline.text) continue;
    noteMutator(mutator);
    return mutant.slice(0, LONGEST_MUTANT);
  }
  return outline.text;
}

/** Mostly one change, since a parser stops at the first that it refuses. */
export function mutateText(outline: Outline, random: Dice, help: TextHelp): string {
  let mutant = changeOnce(outline, random, help);
  while (mutant.length <= LONGEST_CHANGED_TWICE && random.below(6) === 0)
    mutant = changeOnce(outlineOf(mutant), random, help);
  return mutant;
}
