// Mutators that move whole subtrees of a text, so that its brackets stay balanced.
import { separatorOf, withoutSpan, type Span } from '../../program/outline.js';
import { pickOne } from './edits.js';
import { LONGEST_MUTANT } from './mutate-bytes.js';
import {
  MEMBERS,
  pickCount,
  pickSimilar,
  pickSource,
  pickSpan,
  replacedSpan,
  SUBTREES,
  TERMS,
  textOf,
  type TextMutator,
} from './text-edits.js';

const repeated = (text: string, count: number) =>
  text.repeat(Math.min(count, Math.floor(LONGEST_MUTANT / 4 / Math.max(1, text.length))));

export const replaceSubtree: TextMutator = (outline, random, help) => {
  const span = pickSpan(outline, SUBTREES, random);
  const similar = span && pickSimilar(outline, span, random, help);
  return span && similar && replacedSpan(outline, span, similar);
};

export const insertSubtree: TextMutator = (outline, random, help) => {
  const span = pickSpan(outline, MEMBERS, random);
  const similar = span && pickSimilar(outline, span, random, help);
  if (!span || !similar) return undefined;
  const separator = separatorOf({ ...span, end: similar.length }, similar);
  return replacedSpan(outline, span, similar + separator + textOf(outline, span));
};

export const removeSubtree: TextMutator = (outline, random) => {
  const span = pickSpan(outline, random.below(2) ? MEMBERS : TERMS, random);
  return span && withoutSpan(outline.text, span);
};

export const emptySubtree: TextMutator = (outline, random) => {
  const inside = pickSpan(outline, ['group', 'element', 'quoted'], random)?.inside;
  return inside && outline.text.slice(0, inside[0]) + outline.text.slice(inside[1]);
};

export const repeatSubtree: TextMutator = (outline, random) => {
  const span = pickSpan(outline, random.below(4) ? MEMBERS : TERMS, random);
  if (!span) return undefined;
  const text = textOf(outline, span);
  return replacedSpan(
    outline,
    span,
    repeated(text + separatorOf(span, outline.text), pickCount(random)) + text,
  );
};

export const swapSubtrees: TextMutator = (outline, random) => {
  const one = pickSpan(outline, random.below(2) ? SUBTREES : TERMS, random);
  const other = one && pickOne(outline.spans[one.kind], random);
  if (!one || !other) return undefined;
  const [first, second] = one.start < other.start ? [one, other] : [other, one];
  if (first.end > second.start) return undefined;
  const between = outline.text.slice(first.end, second.start);
  const swapped = textOf(outline, second) + between + textOf(outline, first);
  return replacedSpan(outline, { ...first, end: second.end }, swapped);
};

/** Puts a subtree inside itself. */
export const nestSubtree: TextMutator = (outline, random) => {
  const { text, spans } = outline;
  const span = pickSpan(outline, ['group', 'call', 'element', 'statement'], random);
  if (!span) return undefined;
  const isWithin = ({ start, end }: Span) => start > span.start && end < span.end;
  const inner = pickOne(spans[span.kind].filter(isWithin), random);
  const [start, end] = inner ? [inner.start, inner.end] : (span.inside ?? []);
  if (start === undefined || end === undefined) return undefined;
  const depth = Math.min(pickCount(random), Math.floor(LONGEST_MUTANT / 2 / (span.end - span.start)));
  const [opening, closing] = [text.slice(span.start, start), text.slice(end, span.end)];
  return replacedSpan(outline, span, opening.repeat(depth) + textOf(outline, span) + closing.repeat(depth));
};

/** Puts a subtree inside a call, an element or a block of another text. */
export const wrapSubtree: TextMutator = (outline, random, help) => {
  const source = pickSource(outline, random, help);
  const wrapper = pickSpan(source, ['call', 'element', 'head'], random);
  if (!wrapper) return undefined;
  const { kind, start, end, inside } = wrapper;
  const span = pickSpan(outline, kind === 'call' ? TERMS : [kind === 'head' ? 'statement' : kind], random);
  if (!span) return undefined;
  const [opening, closing] = inside
    ? [source.text.slice(start, inside[0]), source.text.slice(inside[1], end)]
    : [`${textOf(source, wrapper)}{`, '}'];
  return replacedSpan(outline, span, opening + textOf(outline, span) + closing);
};

/** A short text is quick to run, and a change to it is less often spoiled by another part. */
export const onlyStatement: TextMutator = (outline, random) => {
  const outermost = outline.spans.statement.filter(({ context }) => context === '');
  const span = outermost.length > 1 ? pickOne(outermost, random) : undefined;
  return span && textOf(outline, span);
};
