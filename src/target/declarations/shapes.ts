import type { Shape, Signature, Slot } from '../../program/shape.js';
import { numberValue, stringValue, VIEWS } from '../../program/value.js';
import { ts, type TypeScript } from '../typescript.js';
import { LISTS } from './prelude.js';
import { isBuiltIn } from './program.js';

type Type = TypeScript.Type;

const DEEPEST = 4;
const MOST_EXAMPLES = 8;
const QUOTED = /(?<!\w)`?(['"`])([^'"`\n]{1,80})\1/g;
/** For each parameter, since types that refer to each other multiply even at a bounded depth. */
const MOST_NESTED_FIELDS = 200;

const { TypeFlags, SymbolFlags } = ts;
const PRIMITIVES: [TypeScript.TypeFlags, Shape][] = [
  [TypeFlags.StringLike, { type: 'string' }],
  [TypeFlags.NumberLike, { type: 'number' }],
  [TypeFlags.BigIntLike, { type: 'bigint' }],
  [TypeFlags.VoidLike, { type: 'undefined' }],
  [TypeFlags.Null, { type: 'null' }],
  [TypeFlags.NonPrimitive, { type: 'object', fields: [] }],
];
const BUILT_IN = new Map<string, Shape>([
  ...VIEWS.map((view): [string, Shape] => [view, { type: 'bytes', view }]),
  ['ArrayBufferView', { type: 'bytes' }],
  ['Function', { type: 'function' }],
  ['Date', { type: 'date' }],
  ['String', { type: 'string' }],
  ['Number', { type: 'number' }],
  ['Boolean', { type: 'boolean' }],
  ['BigInt', { type: 'bigint' }],
  ['Object', { type: 'object', fields: [] }],
]);

interface Walk {
  checker: TypeScript.TypeChecker;
  /** The arrays and objects that enclose this place. */
  within: Type[];
  budget: { fields: number };
}

export function slotOf(checker: TypeScript.TypeChecker, type: Type, name: string, optional = false): Slot {
  return namedSlot({ checker, within: [], budget: { fields: MOST_NESTED_FIELDS } }, type, name, optional);
}

export function signatureOf(checker: TypeScript.TypeChecker, signature: TypeScript.Signature): Signature {
  const params: Slot[] = [];
  for (const symbol of signature.parameters) {
    const type = checker.getTypeOfSymbol(symbol);
    const node =
      symbol.valueDeclaration && ts.isParameter(symbol.valueDeclaration) && symbol.valueDeclaration;
    const name = symbol.name.startsWith('__') ? 'options' : symbol.name;
    if (!node || !node.dotDotDotToken) {
      params.push(
        withExamples(
          checker,
          symbol,
          slotOf(checker, type, name, !!node && checker.isOptionalParameter(node)),
        ),
      );
    } else if (checker.isTupleType(type)) {
      const tuple = type as TypeScript.TupleTypeReference;
      const { minLength, combinedFlags } = tuple.target;
      const items = checker.getTypeArguments(tuple);
      params.push(...items.map((item, at) => slotOf(checker, item, `${name}${at}`, at >= minLength)));
      if (combinedFlags & ts.ElementFlags.Variable) return { params, rest: true };
    } else {
      const item = checker.getApparentType(type).getNumberIndexType() ?? checker.getAnyType();
      return { params: [...params, slotOf(checker, item, name, true)], rest: true };
    }
  }
  return { params };
}

/** The name of the class or interface that a call gives, at once or through a promise, where it is only one. */
export function resultNameOf(
  checker: TypeScript.TypeChecker,
  signature: TypeScript.Signature,
): string | undefined {
  const result = signature.getReturnType();
  const isPromise = builtInName(result.getSymbol()) === 'Promise';
  const types = isPromise
    ? checker.getTypeArguments(result as TypeScript.TypeReference).slice(0, 1)
    : [result];
  // As if at the greatest depth, since the fields of a result are not needed.
  const walk = { checker, within: Array<Type>(DEEPEST).fill(result), budget: { fields: 0 } };
  const names = shapesOf(walk, types).flatMap((shape) => (shape.type === 'handle' && shape.name) || []);
  return names.length === 1 ? names[0] : undefined;
}

/** What the comment on a string puts in quotes is mostly a value that it takes. */
function withExamples<Some extends Slot>(
  checker: TypeScript.TypeChecker,
  symbol: TypeScript.Symbol,
  slot: Some,
): Some {
  if (!slot.shapes.some(({ type }) => type === 'string')) return slot;
  const parts = [
    symbol.getDocumentationComment(checker),
    ...symbol.getJsDocTags(checker).map(({ text }) => text),
  ];
  const quoted = parts.flatMap((part) => [...ts.displayPartsToString(part).matchAll(QUOTED)]);
  const examples = [...new Set(quoted.map((match) => match[2]!))].slice(0, MOST_EXAMPLES);
  const shapes = slot.shapes.map((shape) => (shape.type === 'string' ? { ...shape, examples } : shape));
  return examples.length > 0 ? { ...slot, shapes } : slot;
}

function namedSlot(walk: Walk, type: Type, name: string, optional: boolean): Slot & { name: string } {
  const shapes = shapesOf(walk, [type]).filter((shape) => !optional || shape.type !== 'undefined');
  return { name, ...(optional && { optional }), shapes };
}

function shapesOf(walk: Walk, types: readonly Type[]): Shape[] {
  const members = types
    .map((type) =>
      type.flags & TypeFlags.Instantiable ? (walk.checker.getBaseConstraintOfType(type) ?? type) : type,
    )
    .flatMap((type) => (type.isUnion() ? type.types : [type]));
  if (members.some(({ flags }) => flags & (TypeFlags.Any | TypeFlags.Unknown | TypeFlags.TypeVariable)))
    return [];
  const isBoolean = members.filter(({ flags }) => flags & TypeFlags.BooleanLiteral).length > 1;
  const parts = members.map((type): Shape[] =>
    isBoolean && type.flags & TypeFlags.BooleanLiteral ? [{ type: 'boolean' }] : shapeOf(walk, type),
  );
  const shapes = parts.flat();
  // Of `AbortSignal | null`, it would be wrong to say that it takes only null.
  if (shapes.length < parts.length && shapes.every(({ type }) => type === 'null' || type === 'undefined'))
    return [];
  return [...new Map(shapes.map((shape) => [JSON.stringify(shape), shape])).values()];
}

function shapeOf(walk: Walk, type: Type): Shape[] {
  if (type.isStringLiteral()) return [{ type: 'literal', value: stringValue(type.value) }];
  if (type.isNumberLiteral()) return [{ type: 'literal', value: numberValue(type.value) }];
  if (type.flags & TypeFlags.BooleanLiteral)
    return [
      { type: 'literal', value: { kind: 'boolean', value: walk.checker.typeToString(type) === 'true' } },
    ];
  const primitive = PRIMITIVES.find(([flags]) => type.flags & flags);
  if (primitive) return [primitive[1]];
  // A brand, as in `number & { kind: 'handle' }`, is not there at run time.
  const branded = type.isIntersection() && type.types.find((part) => !isPlainObject(part));
  if (branded) return shapesOf(walk, [branded]);
  return type.flags & TypeFlags.StructuredType ? objectShape(walk, type) : [];
}

function isPlainObject({ flags, symbol }: Type): boolean {
  return !!(flags & TypeFlags.Object) && !(symbol?.flags & SymbolFlags.Class) && !builtInName(symbol);
}

function builtInName(symbol: TypeScript.Symbol | undefined): string | undefined {
  return symbol && symbol.flags & SymbolFlags.Interface && isBuiltIn(symbol) ? symbol.name : undefined;
}

function objectShape(outer: Walk, type: Type): Shape[] {
  const { checker, within, budget } = outer;
  const walk = { ...outer, within: [...within, type] };
  const stop = within.includes(type) || within.length >= DEEPEST;
  const builtIn = builtInName(type.getSymbol());
  if (checker.isTupleType(type) || LISTS.includes(builtIn ?? '')) {
    const items = checker.getTypeArguments(type as TypeScript.TypeReference);
    return [{ type: 'array', element: { shapes: stop ? [] : shapesOf(walk, items) } }];
  }
  if (builtIn) return [BUILT_IN.get(builtIn) ?? []].flat();
  if (type.getCallSignatures().length + type.getConstructSignatures().length > 0)
    return [{ type: 'function' }];

  const properties = type.getProperties();
  const name = (type.aliasSymbol ?? type.getSymbol())?.name;
  // napi-rs declares every external as this class.
  if (name === 'ExternalObject') return [{ type: 'handle' }];
  const hasMethods = properties.some(
    ({ flags }) => flags & SymbolFlags.Method && !(flags & SymbolFlags.Optional),
  );
  if ((type.symbol?.flags & SymbolFlags.Class || hasMethods) && name && !name.startsWith('__'))
    return [{ type: 'handle', name }];

  const fields = stop || (within.length > 0 && budget.fields <= 0) ? [] : properties.filter(isNamed);
  if (within.length > 0) budget.fields -= fields.length;
  const slots = fields.map((field) =>
    withExamples(
      checker,
      field,
      namedSlot(walk, checker.getTypeOfSymbol(field), field.name, !!(field.flags & SymbolFlags.Optional)),
    ),
  );
  return [{ type: 'object', fields: slots }];
}

function isNamed(property: TypeScript.Symbol): boolean {
  return !property.name.startsWith('__@') && !property.name.startsWith('is ');
}
