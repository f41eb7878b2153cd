// Shortens a text by its tokens and subtrees, so that a parser mostly still accepts it.
import { outlineOf, withoutSpan, type Span } from './outline.js';

/** Each is a run of the addon. The smaller cuts get their turn once the text is short. */
const MOST_CUTS = 160;

interface Cut {
  saved: number;
  make(): string;
}

function cutsOf(text: string, span: Span): Cut[] {
  const { kind, start, end, inside, context } = span;
  const length = end - start;
  const replacing = (from: number, to: number, by: string): Cut => ({
    saved: to - from - by.length,
    make: () => text.slice(0, from) + by + text.slice(to),
  });
  const cuts: Cut[] = kind === 'mark' ? [] : [{ saved: length, make: () => withoutSpan(text, span) }];
  if (inside) cuts.push(replacing(...inside, ''), replacing(start, end, text.slice(...inside)));
  if (kind === 'element' || (kind === 'statement' && context !== '('))
    cuts.push({ saved: text.length - length, make: () => text.slice(start, end) });
  if (kind === 'word' || kind === 'head') cuts.push(replacing(start, end, 'a'));
  if (kind !== 'word' && kind !== 'head' && kind !== 'statement') cuts.push(replacing(start, end, '1'));
  return cuts;
}

/** A group gives way to the first one inside it, without the key or the other members beside that. */
function hoistsOf(text: string, groups: Span[]): Cut[] {
  const sorted = groups.toSorted((one, other) => one.start - other.start);
  return sorted.flatMap((outer, at) => {
    const inner = sorted[at + 1];
    if (!inner || inner.end >= outer.end) return [];
    const make = () =>
      text.slice(0, outer.start) + text.slice(inner.start, inner.end) + text.slice(outer.end);
    return { saved: outer.end - outer.start - (inner.end - inner.start), make };
  });
}

/** Each is shorter than `text`, and the shortest come first. A single token has none. */
export function* shorterTexts(text: string): Generator<string> {
  const byKind = outlineOf(text).spans;
  const spans = Object.values(byKind).flat();
  if (spans.length < 2) return;
  const cuts = spans
    .flatMap((span) => cutsOf(text, span))
    .concat(hoistsOf(text, byKind.group))
    .filter(({ saved }) => saved > 0)
    .sort((one, other) => other.saved - one.saved);
  const given = new Set(['', text]);
  for (const cut of cuts) {
    const shorter = cut.make();
    if (given.has(shorter)) continue;
    yield shorter;
    if (given.add(shorter).size > MOST_CUTS) break;
  }
  const tight = text.trim().replace(/\s+/g, ' ');
  if (tight.length < text.length && !given.has(tight)) yield tight;
}
