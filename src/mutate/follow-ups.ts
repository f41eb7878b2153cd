// Programs that are made once from an accepted call, since no entry should have to meet them by chance.
import { changePlace, placesOf } from '../program/places.js';
import type { Program } from '../program/program.js';
import { numberValue, stringValue, UNDEFINED, type Value } from '../program/value.js';
import { neededFor } from '../program/walk.js';
import { hasDone } from './sequences.js';
import { sizeOf, type Seed } from './slice.js';

const MOST_EMPTIED = 12;

function emptied(value: Value): Value | undefined {
  if (value.kind === 'string' || value.kind === 'path') return stringValue('');
  if (value.kind === 'bytes') return { ...value, length: 0 };
  if (value.kind === 'array') return { kind: 'array', items: [] };
  return value.kind === 'number' ? numberValue(0) : undefined;
}

/** The seed with each of its arguments, and their parts, empty or zero in turn. */
export function emptiedInTurn({ steps, call }: Seed): Program[] {
  const programs = placesOf(call.args).flatMap(({ spot, value }) => {
    const empty = emptied(value);
    if (!empty || JSON.stringify(empty) === JSON.stringify(value)) return [];
    return { steps: [...steps, { ...call, args: changePlace(call.args, spot, () => empty) }] };
  });
  return programs.slice(0, MOST_EMPTIED);
}

/** The seed with fewer arguments and without the steps that give it nothing. Others will build on the smallest. */
export function slimmer({ steps, call }: Seed): Program[] {
  const { args } = call;
  const lists = [
    args,
    ...args.map((_, count) => args.slice(0, count)).slice(-3),
    ...args.flatMap((arg, at) => (arg.kind === 'ref' ? [args.with(at, UNDEFINED)] : [])),
  ];
  const programs = lists
    .filter((list) => hasDone(list) === hasDone(args))
    .map((list) => ({ steps: neededFor([...steps, { ...call, args: list }]) }));
  return programs.filter((program) => sizeOf(program) < sizeOf({ steps: [...steps, call] }));
}
