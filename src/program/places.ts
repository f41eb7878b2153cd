import { callsOf, type Program } from './program.js';
import { UNDEFINED, type Value } from './value.js';

/** An argument's position, and then the keys down to a part of it. */
export type Path = [number, ...string[]];

/** In a path, any element of an array. */
export const ELEMENT = '[]';

/** A path that may also name one element of an array, by its index. */
export type Spot = [number, ...(string | number)[]];

export interface Place {
  /** What the elements of an array have in common, as their type is. */
  path: Path;
  spot: Spot;
  value: Value;
}

/** The arguments and their parts. Only the first elements of an array count. */
export function placesOf(args: Value[]): Place[] {
  const places: Place[] = [];
  const visit = (value: Value, path: Path, spot: Spot) => {
    places.push({ path, spot, value });
    const inner = value.kind === 'proxy' ? value.target : value;
    if (inner.kind === 'object')
      for (const { key, value } of inner.fields) {
        const longer: Path = [...path, key];
        visit(value, longer, spot === path ? longer : [...spot, key]);
      }
    if (inner.kind === 'array')
      inner.items.slice(0, 2).forEach((item, at) => visit(item, [...path, ELEMENT], [...spot, at]));
  };
  args.forEach((arg, position) => {
    const path: Path = [position];
    visit(arg, path, path);
  });
  return places;
}

/** Makes the objects and arrays on the way where they are missing. `ELEMENT` changes every element. */
export function changePlace(
  args: Value[],
  [position, ...keys]: Spot,
  change: (old: Value) => Value,
): Value[] {
  const changed = [...args];
  while (changed.length < position) changed.push(UNDEFINED);
  changed[position] = changePart(args[position] ?? UNDEFINED, keys, change);
  return changed;
}

function changePart(value: Value, [key, ...rest]: (string | number)[], change: (old: Value) => Value): Value {
  if (key === undefined) return change(value);
  if (value.kind === 'proxy')
    return { kind: 'proxy', target: changePart(value.target, [key, ...rest], change) };
  if (key === ELEMENT || typeof key === 'number') {
    const items = value.kind === 'array' && value.items.length > 0 ? value.items : [UNDEFINED];
    const isNamed = (at: number) => key === ELEMENT || key === at;
    return {
      kind: 'array',
      items: items.map((item, at) => (isNamed(at) ? changePart(item, rest, change) : item)),
    };
  }
  const fields = value.kind === 'object' ? value.fields : [];
  const old = fields.find((field) => field.key === key);
  const changed = { key, value: changePart(old?.value ?? UNDEFINED, rest, change) };
  return {
    kind: 'object',
    fields: old ? fields.map((field) => (field === old ? changed : field)) : [...fields, changed],
  };
}

/** `argument 0`, `argument 1.layout.rows`, `argument 2[…]` */
export function placeName([position, ...keys]: Path): string {
  return `argument ${position}${keys.map((key) => (key === ELEMENT ? '[…]' : `.${key}`)).join('')}`;
}

/** The program with `value` at that place among the arguments of its last call. */
export function withArgument(program: Program, spot: Spot, value: Value): Program {
  const last = callsOf(program).at(-1);
  const steps = program.steps.map((step) =>
    step === last ? { ...last, args: changePlace(last.args, spot, () => value) } : step,
  );
  return { ...program, steps };
}
