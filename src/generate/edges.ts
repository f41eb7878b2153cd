// The emptiest value of each type breaks so much that no entry should have to meet it by chance.
import { changePlace, placesOf } from '../program/places.js';
import type { Program } from '../program/program.js';
import { numberValue, stringValue, type Value } from '../program/value.js';
import type { Seed } from './slice.js';

const MOST_PROGRAMS = 12;

function emptied(value: Value): Value | undefined {
  if (value.kind === 'string' || value.kind === 'path') return stringValue('');
  if (value.kind === 'bytes') return { ...value, length: 0 };
  if (value.kind === 'array') return { kind: 'array', items: [] };
  return value.kind === 'number' ? numberValue(0) : undefined;
}

/** The seed with each of its arguments, and their parts, empty or zero in turn. */
export function emptiedInTurn({ steps, call }: Seed): Program[] {
  const programs = placesOf(call.args).flatMap(({ path, value }) => {
    const empty = emptied(value);
    if (!empty || JSON.stringify(empty) === JSON.stringify(value)) return [];
    return { steps: [...steps, { ...call, args: changePlace(call.args, path, () => empty) }] };
  });
  return programs.slice(0, MOST_PROGRAMS);
}
