// Finds what an addon or a user may have said in any plain data of ours: a program, a child's message, a report.
import { isRecord } from '../support/unknown.js';
import { latin1Of, mayHoldMask, mayHoldMaskInHex, piecesOf } from './masks.js';

export interface TextRewrite {
  text(text: string): string;
  hex(hex: string): string;
}

/** All beneath these is free text. Names, paths, ids and kinds are not, since we act on them. */
const TEXTS = new Set([
  ...['value', 'parts', 'code', 'examples', 'words', 'constants', 'counts', 'signature', 'configHint'],
  ...['message', 'refusal', 'obstacle', 'observed', 'explanation', 'output', 'site', 'why', 'refused'],
]);
const BYTES = new Set(['fill', 'content', 'pairs']);

/** What does not change stays the same object. */
export function rewriteTexts<Data>(data: Data, rewrite: TextRewrite): Data {
  function visit(part: unknown, sort?: keyof TextRewrite): unknown {
    if (typeof part === 'string') return sort ? rewrite[sort](part) : part;
    if (Array.isArray(part)) {
      const items = part.map((item) => visit(item, sort));
      return items.some((item, at) => item !== part[at]) ? items : part;
    }
    if (!isRecord(part) || part.kind === 'number' || part.kind === 'bigint') return part;
    // The `value` of a field is a value of a program, which has its own sorts.
    const inherited = 'kind' in part ? undefined : sort;
    const isText = (key: string) => TEXTS.has(key) || (key === 'key' && 'value' in part);
    const changes = Object.entries(part)
      .map(
        ([key, item]) =>
          [key, visit(item, BYTES.has(key) ? 'hex' : isText(key) ? 'text' : inherited)] as const,
      )
      .filter(([key, item]) => !Object.is(item, part[key]));
    return changes.length > 0 ? { ...part, ...Object.fromEntries(changes) } : part;
  }
  return visit(data) as Data;
}

/** The variables that its masks stand for. */
export function variablesIn(data: unknown): string[] {
  const json = JSON.stringify([data]);
  if (!mayHoldMask(json) && !mayHoldMaskInHex(json)) return [];
  const names = new Set<string>();
  const note = (text: string) =>
    piecesOf(text).forEach((piece) => typeof piece === 'string' || names.add(piece.name));
  rewriteTexts(data, { text: (text) => (note(text), text), hex: (hex) => (note(latin1Of(hex)), hex) });
  return [...names];
}
