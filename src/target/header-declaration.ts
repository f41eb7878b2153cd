import type { Macro, Statement } from './header-scan.js';

/** A function or class of a header. `reason` is set, if only to `''`, when it is deprecated. */
export interface HeaderDeclaration {
  name: string;
  /** The parameters' types, which tell an overload from a second declaration. */
  signature: string;
  line: number;
  reason?: string;
}

const ATTRIBUTE = /(?:\[\[|__attribute__\s*\(\(|__declspec\s*\()[^]*?\b(?:__)?deprecated(?:__)?\b/;
/** For a macro that another header defines. */
const TELLING_NAME =
  /^(?!.*(NOT?_|UN|IGNORE|DISABLE|SUPPRESS|WARN))[A-Z\d_]*DEPRECATED[A-Z\d_]*$|^__(attribute_)?deprecated/;
const NOT_A_FUNCTION = /^(__.*|[A-Z\d_]+|alignas|decltype|noexcept|deprecated|void|int)$/;
const TAG = /(?:^|\n)[\s/*!<]*[\\@]deprecated\b([^]*?)(?=\n[\s/*]*(?:\n|[\\@][a-z]{2,})|\*\/|$)/;
const OF_A_PART = /^(this|the)( \S+)? (flag|parameter|argument|field|value|option|mode)s?\b/i;

/** Tells whether a word is a macro that stands for a deprecation attribute, however indirectly. */
export function markerTest(macros: Macro[]): (word: string) => boolean {
  const markers = new Set<string>();
  const isMarker = (word: string) => markers.has(word) || TELLING_NAME.test(word);
  for (let size = -1; size < markers.size;) {
    size = markers.size;
    for (const { name, body } of macros)
      if (ATTRIBUTE.test(body) || wordsOf(body).some(isMarker)) markers.add(name);
  }
  return isMarker;
}

function wordsOf(code: string): string[] {
  return code.match(/\w+/g) ?? [];
}

/** What a doc comment's own `\deprecated` paragraph says. */
export function taggedReason(comment: string): string | undefined {
  if (!comment.includes('deprecated') || /[\\@](defgroup|addtogroup|file|name|page)\b/.test(comment))
    return undefined;
  const reason = TAG.exec(comment)?.[1]
    ?.replace(/\n[\s/*!]*|\s+/g, ' ')
    .trim();
  return reason !== undefined && OF_A_PART.test(reason) ? undefined : reason;
}

export function declarationIn(
  { code, line, comment }: Statement,
  strings: string[],
  isMarker: (word: string) => boolean,
): HeaderDeclaration | undefined {
  if (/\b(typedef|using)\b/.test(code)) return undefined;
  const found = functionIn(code, isMarker) ?? classIn(code, isMarker);
  if (!found) return undefined;
  const { name, at, parameters } = found;
  // An attribute among the parameters is about one of them.
  const outside = code.slice(0, at) + ' ' + code.slice(at + name.length).replace(parameters, '');
  const isMarked = ATTRIBUTE.test(outside) || wordsOf(outside).some(isMarker);
  const said = strings[Number(/deprecated\w*\s*\([^)"]*"(\d+)"/i.exec(outside)?.[1])];
  const tagged = taggedReason(comment);
  return {
    name,
    signature: parameters.replace(
      /(?<=\w[\s*&]+)(?!(?:int|long|char|short|double)\b)\b\w+\s*(?=[,)])|\bvoid(?=\))|\s/g,
      '',
    ),
    line: line + code.slice(0, at).split('\n').length - 1,
    reason: tagged || (isMarked ? (said ?? '') : tagged),
  };
}

interface Found {
  name: string;
  at: number;
  parameters: string;
}

function functionIn(code: string, isMarker: (word: string) => boolean): Found | undefined {
  const call = /(?<![\w:~])(\w+)\s*\(|\[\[[^]*?\]\]/g;
  for (let match; (match = call.exec(code));) {
    const [, name] = match;
    if (name === undefined) continue;
    const open = call.lastIndex - 1;
    for (let depth = 1; depth > 0 && call.lastIndex < code.length; call.lastIndex++)
      depth += Number(code[call.lastIndex] === '(') - Number(code[call.lastIndex] === ')');
    if (!NOT_A_FUNCTION.test(name) && !isMarker(name))
      return { name, at: match.index, parameters: code.slice(open, call.lastIndex) };
  }
  return undefined;
}

function classIn(code: string, isMarker: (word: string) => boolean): Found | undefined {
  const head = code.split(/(?<!:):(?!:)/, 1)[0] ?? '';
  const match = /\bclass\b/.test(head) ? /(\w+)(\s+final)?\s*$/.exec(head) : null;
  return match?.[1] && !isMarker(match[1]) ? { name: match[1], at: match.index, parameters: '' } : undefined;
}
