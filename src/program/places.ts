import { callsOf, type Program } from './program.js';
import { UNDEFINED, type Value } from './value.js';

/** An argument's position, and then the keys down to a part of it. */
export type Path = [number, ...string[]];

/** In a path, any element of an array. */
export const ELEMENT = '[]';

/** The arguments and their parts. Only the first elements of an array count. */
export function placesOf(args: Value[]): { path: Path; value: Value }[] {
  const places: { path: Path; value: Value }[] = [];
  const visit = (value: Value, path: Path) => {
    places.push({ path, value });
    const inner = value.kind === 'proxy' ? value.target : value;
    if (inner.kind === 'object') for (const field of inner.fields) visit(field.value, [...path, field.key]);
    if (inner.kind === 'array') for (const item of inner.items.slice(0, 2)) visit(item, [...path, ELEMENT]);
  };
  args.forEach((arg, position) => visit(arg, [position]));
  return places;
}

/** Makes the objects and arrays on the way where they are missing. */
export function changePlace(
  args: Value[],
  [position, ...keys]: Path,
  change: (old: Value) => Value,
): Value[] {
  const changed = [...args];
  while (changed.length < position) changed.push(UNDEFINED);
  changed[position] = changePart(args[position] ?? UNDEFINED, keys, change);
  return changed;
}

function changePart(value: Value, [key, ...rest]: string[], change: (old: Value) => Value): Value {
  if (key === undefined) return change(value);
  if (value.kind === 'proxy')
    return { kind: 'proxy', target: changePart(value.target, [key, ...rest], change) };
  if (key === ELEMENT) {
    const items = value.kind === 'array' && value.items.length > 0 ? value.items : [UNDEFINED];
    return { kind: 'array', items: items.map((item) => changePart(item, rest, change)) };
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
export function withArgument(program: Program, path: Path, value: Value): Program {
  const last = callsOf(program).at(-1);
  const steps = program.steps.map((step) =>
    step === last ? { ...last, args: changePlace(last.args, path, () => value) } : step,
  );
  return { ...program, steps };
}
