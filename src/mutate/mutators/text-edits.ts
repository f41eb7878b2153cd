// What the mutators of text are made of.
import type { Outline, Span, SpanKind } from '../../program/outline.js';
import { pickOne } from './edits.js';
import type { Dice } from './mutator.js';
import type { Kin } from './kin.js';

export interface TextHelp {
  words: readonly string[];
  numbers: readonly number[];
  /** Texts to take parts from. Each is outlined only when it is first asked for. */
  others: readonly (() => Outline)[];
  kin?: () => Kin;
}

/** As a `Mutator`, it depends on nothing but its arguments, and gives undefined where it has nothing to work with. */
export type TextMutator = (outline: Outline, random: Dice, help: TextHelp) => string | undefined;

/** What can stand where an operand does. */
export const TERMS: SpanKind[] = ['word', 'number', 'quantity', 'quoted', 'call', 'group'];
/** What comes in lists. */
export const MEMBERS: SpanKind[] = ['statement', 'item', 'element', 'attribute'];
export const SUBTREES: SpanKind[] = [...MEMBERS, 'value', 'head', 'call', 'group'];

const TRIES_FOR_CONTEXT = 6;

export const textOf = ({ text }: Outline, { start, end }: Span): string => text.slice(start, end);

export const replacedSpan = ({ text }: Outline, { start, end }: Span, by: string): string =>
  text.slice(0, start) + by + text.slice(end);

/** Each span of these kinds is equally likely. */
export function pickSpan({ spans }: Outline, kinds: readonly SpanKind[], random: Dice): Span | undefined {
  let count = 0;
  for (const kind of kinds) count += spans[kind].length;
  let at = count > 0 ? random.below(count) : 0;
  for (const kind of kinds) {
    if (at < spans[kind].length) return spans[kind][at];
    at -= spans[kind].length;
  }
  return undefined;
}

export const pickSource = (own: Outline, random: Dice, { others }: TextHelp): Outline =>
  (random.below(6) > 0 ? pickOne(others, random)?.() : undefined) ?? own;

/** The text of a span of the same kind, from this text or another, and if possible from the same context. */
export function pickSimilar(own: Outline, span: Span, random: Dice, help: TextHelp): string | undefined {
  let similar: string | undefined;
  for (let left = TRIES_FOR_CONTEXT; left > 0; left--) {
    const source = pickSource(own, random, help);
    const found = pickOne(source.spans[span.kind], random);
    if (found) similar = textOf(source, found);
    if (found?.context === span.context) break;
  }
  return similar;
}

/** Mostly a few, and now and then enough to fill a stack or a table of fixed size. */
export const pickCount = (random: Dice): number =>
  random.below(12) > 0 ? 1 + random.below(3) : 2 ** (2 + random.below(random.below(16) > 0 ? 5 : 11)) + 1;
