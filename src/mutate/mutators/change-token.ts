// Mutators that change one token of a text.
import { AWKWARD_STRINGS } from '../constants.js';
import { pickOne } from './edits.js';
import type { Dice } from './mutator.js';
import {
  pickCount,
  pickSimilar,
  pickSource,
  pickSpan,
  replacedSpan,
  TERMS,
  textOf,
  type TextHelp,
  type TextMutator,
} from './text-edits.js';

/** The ends of each integer and floating-point type, and their neighbours. */
const EDGES = [
  ...[
    '0',
    '-0',
    '1',
    '-1',
    '2',
    '0.5',
    '100',
    '1e-7',
    '1e-46',
    '5e-324',
    '3.5e38',
    '1e308',
    '1e999',
    '-1e999',
  ],
  ...[7n, 8n, 15n, 16n, 31n, 32n, 53n, 63n, 64n].flatMap((bits) =>
    [2n ** bits - 1n, 2n ** bits, -(2n ** bits)].map(String),
  ),
];
const OPERATOR = /^[-+*/%&|^]$/;
const MARKS = [...'!#$%&*+,-./:;<=>?@\\^|~()[]{}"\''];

export const putEdgeNumber: TextMutator = (outline, random, { numbers }) => {
  const span = pickSpan(outline, ['number'], random);
  if (!span) return undefined;
  const old = Number(textOf(outline, span));
  const roll = random.below(8);
  const near = [old + 1, old - 1, -old, old * 2, old / 2];
  const number = pickOne<number | string>(roll < 2 ? near : roll === 2 ? numbers : EDGES, random);
  return replacedSpan(outline, span, String(number ?? 0));
};

export const replaceToken: TextMutator = (outline, random, help) => {
  const span = pickSpan(outline, ['word', 'quantity', 'quoted'], random);
  const similar = span && pickSimilar(outline, span, random, help);
  return span && similar && replacedSpan(outline, span, similar);
};

export const putKin: TextMutator = (outline, random, { kin }) => {
  const span = pickSpan(outline, ['word'], random);
  const word = span && kin?.().pick(textOf(outline, span), random);
  return span && word && replacedSpan(outline, span, word);
};

export const putWord: TextMutator = (outline, random, { words }) => {
  const word = pickOne(words, random);
  const span = pickSpan(outline, /^[([{]/.test(word ?? '') ? ['group'] : ['word'], random);
  return span && word && replacedSpan(outline, span, word);
};

function pickTerm(...[outline, random, help]: Parameters<TextMutator>): string | undefined {
  const source = pickSource(outline, random, help);
  const span = pickSpan(source, [pickOne(TERMS, random)!], random);
  return span && textOf(source, span);
}

/** An operand of another kind: a call for a number, say. */
export const replaceTerm: TextMutator = (outline, random, help) => {
  const span = pickSpan(outline, random.below(3) ? TERMS : ['value', 'item'], random);
  const term = pickTerm(outline, random, help);
  return span && term && replacedSpan(outline, span, term);
};

export const insertTerm: TextMutator = (outline, random, help) => {
  const span = pickSpan(outline, TERMS, random);
  const term = random.below(4) ? pickTerm(outline, random, help) : pickOne(help.words, random);
  const joint = random.below(2) ? ' ' : pickOne([', ', ' + ', ' - ', ' * ', ' / ', ''], random);
  return span && term && replacedSpan(outline, span, textOf(outline, span) + joint + term);
};

/** Makes a chain of operations longer by the operator that it already has: `a - b` becomes `a - b - c`. */
export const extendOperation: TextMutator = (outline, random, help) => {
  const { text, spans } = outline;
  const operands = TERMS.flatMap((kind) => spans[kind].filter(({ context }) => OPERATOR.test(context)));
  const span = pickOne(
    operands.filter(({ end }) => !/[\w%(]/.test(text[end] ?? '')),
    random,
  );
  const term = pickTerm(outline, random, help);
  return span && term && replacedSpan(outline, span, `${textOf(outline, span)} ${span.context} ${term}`);
};

export const changeMark: TextMutator = (outline, random) => {
  const span = pickSpan(outline, ['mark'], random);
  if (!span) return undefined;
  const mark = pickOne(MARKS, random)!;
  return replacedSpan(outline, span, pickOne([mark, '', textOf(outline, span) + mark], random)!);
};

function awkwardText(old: string, random: Dice, { words }: TextHelp): string {
  const roll = random.below(4);
  if (roll === 0) return old.slice(0, 16).repeat(1 + Math.min(pickCount(random), 1024));
  if (roll === 1) return pickOne(words, random) ?? old.toUpperCase();
  const at = random.below(old.length + 1);
  return old.slice(0, at) + pickOne(AWKWARD_STRINGS, random) + (roll === 2 ? old.slice(at) : '');
}

export const putAwkwardText: TextMutator = (outline, random, help) => {
  const span = pickSpan(outline, random.below(2) ? ['quoted'] : ['word'], random);
  if (!span) return undefined;
  const [start, end] = span.inside ?? [span.start, span.end];
  return replacedSpan(
    outline,
    { ...span, start, end },
    awkwardText(outline.text.slice(start, end), random, help),
  );
};

/** A parser must cope with the end of its input after any token. */
export const endAtToken: TextMutator = (outline, random) => {
  const span = pickSpan(outline, ['word', 'number', 'mark'], random);
  return span && outline.text.slice(0, span.end);
};
