// Finds the tokens and subtrees of a text in any language that has words, brackets and separators.

export const SPAN_KINDS = [
  'word',
  'number',
  /** A number and its unit. */
  'quantity',
  'quoted',
  /** One character of punctuation. */
  'mark',
  /** A pair of brackets, and what lies between them. */
  'group',
  /** A word, and the round brackets that follow it. */
  'call',
  /** Ends with `;` or `}`. */
  'statement',
  /** What comes before a statement's `{`. */
  'head',
  /** One of a list with commas. */
  'item',
  /** What follows `:` or `=`. */
  'value',
  'element',
  'attribute',
] as const;

export type SpanKind = (typeof SPAN_KINDS)[number];

export interface Span {
  kind: SpanKind;
  start: number;
  end: number;
  /** The bracket, tag or mark that it comes after. Spans of one kind and context can mostly replace each other. */
  context: string;
  /** Where the content of a group, call, element or quoted text lies. */
  inside?: [start: number, end: number];
}

export interface Outline {
  text: string;
  spans: Record<SpanKind, Span[]>;
}

/** An open bracket, and where the unfinished spans in it began. */
interface Level {
  bracket: string;
  start: number;
  /** The start of the word just before the bracket. */
  name?: number | undefined;
  statement?: number | undefined;
  item?: number | undefined;
  value?: number | undefined;
  hasComma?: boolean;
}

const TOKEN =
  /(-?\d*\.?\d+(?:e[+-]?\d+)?)(%|[a-z]+\b)?|(-{0,2}[a-z_\u0080-\uffff](?:-?[\w\u0080-\uffff])*)|\S/gi;
const QUOTED = /(["'`])(?:\\.|(?!\1)[^\\\n]){0,400}\1/y;
const TAG = /<(\/?)([a-z][\w:.-]{0,40})(?![\w:.-])([^<>]*)>/gi;
const ATTRIBUTE = /(?<=\s)[\w:.-]+=(?:"[^"]*"|'[^']*')/g;
const OPENERS: Record<string, string> = { ')': '(', ']': '[', '}': '{' };
/** An end tag closes at most so many elements that have none, which keeps the time linear. */
const MOST_UNCLOSED = 8;

function addElements({ text, spans }: Outline): void {
  const open: { name: string; start: number; content: number }[] = [];
  for (const { 0: tag, 1: slash, 2: name = '', 3: rest = '', index: start } of text.matchAll(TAG)) {
    const end = start + tag.length;
    for (const { 0: attribute, index } of rest.matchAll(ATTRIBUTE)) {
      const from = end - 1 - rest.length + index;
      spans.attribute.push({ kind: 'attribute', start: from, end: from + attribute.length, context: name });
    }
    if (rest.endsWith('/'))
      spans.element.push({ kind: 'element', start, end, context: open.at(-1)?.name ?? '' });
    else if (!slash) open.push({ name, start, content: end });
    else {
      const recent = open.slice(-MOST_UNCLOSED);
      const at = recent.findLastIndex((element) => element.name === name);
      if (at < 0) continue;
      open.length -= recent.length - at;
      const { start: first, content } = recent[at]!;
      const context = open.at(-1)?.name ?? '';
      spans.element.push({ kind: 'element', start: first, end, context, inside: [content, start] });
    }
  }
}

/** Never fails: a bracket or quote without its partner is just a mark. */
export function outlineOf(text: string): Outline {
  const spans = Object.fromEntries(SPAN_KINDS.map((kind) => [kind, [] as Span[]])) as Outline['spans'];
  const outer: Level[] = [];
  let level: Level = { bracket: '', start: 0 };
  let before = '';
  let previousEnd = 0;
  let quotedUntil = 0;

  function add(
    kind: SpanKind,
    start: number | undefined,
    end: number,
    context: string,
    inside?: Span['inside'],
  ) {
    if (start !== undefined && start < end) spans[kind].push({ kind, start, end, context, inside });
  }

  function endStatement(end: number): void {
    if (level.hasComma || level.bracket === '(' || level.bracket === '[')
      add('item', level.item, end, level.bracket);
    if (!level.hasComma || level.bracket !== '[') add('statement', level.statement, end, level.bracket);
    add('value', level.value, end, level.bracket);
    level.statement = level.item = level.value = undefined;
    level.hasComma = false;
  }

  function close(start: number): void {
    endStatement(previousEnd);
    const closed = level;
    level = outer.pop()!;
    const inside: Span['inside'] = [closed.start + 1, start];
    add('group', closed.start, start + 1, closed.bracket, inside);
    if (closed.bracket === '(') add('call', closed.name, start + 1, level.bracket, inside);
    if (closed.bracket === '{' && !/^\s*[,;)\]]/.test(text.slice(start + 1, start + 9)))
      endStatement(start + 1);
  }

  function noteStructure(token: string, start: number): void {
    if (token === ';') return endStatement(previousEnd);
    if (token === ',') {
      add('item', level.item, previousEnd, level.bracket);
      add('value', level.value, previousEnd, level.bracket);
      level.item = undefined;
      level.hasComma = true;
      return;
    }
    if (token.length === 1 && OPENERS[token] === level.bracket) return close(start);
    level.statement ??= start;
    level.item ??= start;
    if (before === ':' || before === '=') level.value = start;
    if (token === '{' && level.value !== start) {
      add('head', level.statement, previousEnd, level.bracket);
      level.value = undefined;
    }
    if (token === '(' || token === '[' || token === '{') {
      const word = spans.word.at(-1);
      outer.push(level);
      level = { bracket: token, start, name: word?.end === start ? word.start : undefined };
    } else if (token === '"' || token === "'" || token === '`') {
      QUOTED.lastIndex = start;
      if (!QUOTED.test(text)) return;
      quotedUntil = QUOTED.lastIndex;
      add('quoted', start, quotedUntil, before, [start + 1, quotedUntil - 1]);
    }
  }

  for (const { 0: token, 1: number, 2: unit, 3: word, index: start } of text.matchAll(TOKEN)) {
    const end = start + token.length;
    if (start >= quotedUntil) noteStructure(token, start);
    if (number === undefined) add(word === undefined ? 'mark' : 'word', start, end, before);
    else add('number', start, start + number.length, before);
    if (unit !== undefined) {
      add('quantity', start, end, before);
      add('word', end - unit.length, end, '0');
    }
    // The first statement of a block is like the others.
    before = (number ?? word) ? 'a' : token === '{' ? ';' : token;
    previousEnd = end;
  }
  endStatement(previousEnd);
  if (text.includes('<')) addElements({ text, spans });
  return { text, spans };
}

/** What joins two neighbours of this kind. */
export function separatorOf({ kind, end }: Span, text: string): string {
  if (kind === 'statement') return text[end - 1] === '}' ? '\n' : ';';
  return kind === 'item' ? ',' : kind === 'element' ? '' : ' ';
}

/** The text without the span, and without the separator that it would leave behind. */
export function withoutSpan(text: string, span: Span): string {
  const separator = separatorOf(span, text);
  const [head, tail] = [text.slice(0, span.start), text.slice(span.end)];
  if (tail.startsWith(separator)) return head + tail.slice(separator.length);
  const trimmed = head.trimEnd();
  return (separator === ',' && trimmed.endsWith(',') ? trimmed.slice(0, -1) : head) + tail;
}
