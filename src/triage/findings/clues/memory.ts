// The clues of a fault of memory: where it struck, and what a guard knows of the block.
import { isThroughUnsetPointer } from '../../../detect/crash/recognisers/signals.js';
import { isWild } from '../../../detect/crash/same-fault.js';
import { functionOf } from '../../../detect/crash/wild-access.js';
import { callsOf } from '../../../program/program.js';
import type { Facts } from '../facts.js';
import type { CodePlaces } from './code-places.js';
import { uncheckingHelper } from './taken.js';
import { stackOf, type Words } from './words.js';

export async function ofMemory(facts: Facts, code: CodePlaces): Promise<{ keys: Words[]; places: Words[] }> {
  const { outcome, program, review, native, isTarget } = facts;
  const { diagnosis, exit } = outcome;
  const { fault, argument } = exit.record?.facts ?? {};
  // The stack of a damaged canary or heap is that of whoever noticed.
  const isNoticed = fault === 'canary' || diagnosis.kind === 'heap-corruption';
  const line = isNoticed ? undefined : await code.struck(stackOf(facts));
  const block = await code.blockIn(stackOf(facts, 'allocated'), isNoticed ? [] : stackOf(facts));
  const hasLines = facts.frames.some((frame) => frame.line);
  // Without lines, the instructions of an unrolled loop cannot be told from those of two loops.
  const loop = !line || hasLines ? line : functionOf(exit, isTarget);
  const places = [
    ['at', line],
    ['at', loop],
    ['block', block],
    ['damage in', native],
  ];
  // A wild pointer may be a null one with an offset, but not in another export, or where an earlier call left the null.
  const inExport = ['at', line, native];
  const nullPlaces = facts.proof?.after === undefined ? [inExport] : [];
  // Where other functions do check, each that uses the freed block has a mistake of its own.
  const freed = review?.state?.isCheckedElsewhere
    ? []
    : [['freed', code.whole(stackOf(facts, 'freed')), block]];
  switch (diagnosis.kind) {
    case 'use-after-free':
    case 'double-free':
      return { keys: [...freed, [diagnosis.kind, line ?? native, block ?? '']], places };
    case 'heap-overrun': {
      // Where an argument decides, each function lacks a check of its own.
      const isOfBlock = review?.telling.length === 0 && callsOf(program).at(-1)?.args.length === 0;
      const keys = [['overrun', loop, block ?? ''], ...(isOfBlock ? [['too small', block]] : [])];
      return line ? { keys, places } : { keys: [], places: [['block', block ?? native]] };
    }
    case 'buffer-overrun':
      return line
        ? {
            keys: [
              ['at', line],
              ['overrun', loop, argument],
            ],
            places,
          }
        : { keys: [], places: [['damage in', native]] };
    default:
      if (!line) return { keys: [], places: [['damage in', native]] };
      return isWild(diagnosis) && !isThroughUnsetPointer(exit.record)
        ? { keys: [], places: [...places.slice(0, 2), inExport] }
        : { keys: [['null at', line], ...(await uncheckingHelper(facts, code))], places: nullPlaces };
  }
}
