// Reads an error message for what the addon would rather have had.
import type { Advice } from './slice.js';
import type { Family } from '../program/family.js';

const FAMILY_WORDS: [RegExp, Family][] = [
  [/buffer|u?int\d+(clamped)?array|float\d+array|typed ?array|\bbytes?\b|dataview/i, 'bytes'],
  [/\bstring\b|one of|\bpath\b/i, 'string'],
  [/\b(number|integer|numeric|float|double|u?int(32|64)?|[iuf](8|16|32|64)|positive|between)\b/i, 'number'],
  [/bigint/i, 'bigint'],
  [/\bbool(ean)?\b/i, 'boolean'],
  [/\barray\b|\blist\b|iterable/i, 'array'],
  [/function|callback/i, 'function'],
  [/\bobject\b|options|property|field/i, 'object'],
  [/\bor null\b|\bnull or\b/i, 'null'],
  [/instance|external|handle|unwrap|\b(?:an?|expected) [A-Z][a-z]+/, 'handle'],
];

const beforeArgument = (words: string) =>
  words.split(' ').map((word) => new RegExp(`\\b${word} (arg|param)`, 'i'));
const ORDINALS = beforeArgument('first second third fourth fifth sixth seventh eighth');
const COUNTS = beforeArgument('one two three four five six seven eight');
const FILLER = /^(or|and|must|be|of|the|an?|is|to|not|one|in)$/i;

/** The part that says what is wanted, without the part that says what was given. */
function demandIn(message: string): string {
  const conversion = /failed to convert .*? into (?:rust )?type (.*)/i.exec(message);
  return conversion?.[1] ?? message.replace(/\b(received|got|found|but was|but is)\b[^]*/i, '');
}

function positionIn(demand: string, names: (string | undefined)[]): number | undefined {
  const ordinal = ORDINALS.findIndex((pattern) => pattern.test(demand));
  if (ordinal >= 0) return ordinal;
  const words = demand.toLowerCase().match(/\w+/g) ?? [];
  const named = words
    .map((word) => names.findIndex((name) => name?.toLowerCase() === word))
    .find((at) => at >= 0);
  return named;
}

/** `constants` holds the target's exported numbers, which messages often name instead of a size. */
export function adviceIn(
  message: string,
  names: (string | undefined)[],
  constants: ReadonlyMap<string, number | string>,
): Advice {
  const demand = demandIn(message);
  const identifiers = demand.match(/[A-Za-z_][\w.]*\w/g) ?? [];
  const numbers = [
    ...(demand.match(/(?<![\w.])-?\d+(\.\d+)?(?!\w*[A-Za-z]{2})/g) ?? []).map(Number),
    ...identifiers.map((name) => constants.get(name)).filter((value) => typeof value === 'number'),
    ...COUNTS.flatMap((pattern, at) => (pattern.test(demand) ? at + 1 : [])),
  ];
  const quoted = [...demand.matchAll(/['"`]([^'"`]{1,32})['"`]/g)].map((match) => match[1]!);
  const listed =
    /(?:one of|either|must be|should be|supported\w*|expected|allowed\w*|valid \w+ are):? (.*(?:,|\||\bor\b).*)/i.exec(
      demand,
    )?.[1];
  const choices = listed?.match(/[\w./+-]*\w/g)?.filter((word) => !FILLER.test(word)) ?? [];
  const keys = identifiers.flatMap((name) => (name.includes('.') ? name.split('.').slice(1) : []));
  const named =
    /(?:missing|required?) (?:field |option |property )?(\w+)|(\w+) is (?:missing|required)/i.exec(demand);
  const plural = /\b(?:array|list) of (\w+?)s?\b/i.exec(demand)?.[1];
  const elements = FAMILY_WORDS.find(([pattern]) => plural && pattern.test(plural))?.[1];
  return {
    ...(/generator/i.test(demand) && { generator: true }),
    ...(elements && { elements }),
    position: positionIn(demand, names),
    families: FAMILY_WORDS.filter(([pattern]) => pattern.test(demand)).map(([, family]) => family),
    numbers: [...new Set(numbers)].filter(Number.isFinite).slice(0, 8),
    words: [...new Set([...quoted, ...choices, ...keys, ...(named ? [named[1] ?? named[2]!] : [])])].slice(
      0,
      24,
    ),
  };
}
