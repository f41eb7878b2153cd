import type { Shape } from './shape.js';
import type { Value } from './value.js';

/** The types that an addon tells apart. */
export const FAMILIES = [
  'undefined',
  'null',
  'boolean',
  'number',
  'bigint',
  'string',
  'bytes',
  'array',
  'object',
  'function',
  'handle',
  'date',
  'odd',
] as const;

export type Family = (typeof FAMILIES)[number];

export function familyOf(value: Value): Family {
  switch (value.kind) {
    case 'path':
      return 'string';
    case 'proxy':
      return value.target.kind === 'object' ? 'object' : 'odd';
    case 'callback':
    case 'done':
      return 'function';
    case 'ref':
    case 'export':
      return 'handle';
    case 'oddity':
      return value.name === 'date' ? 'date' : 'odd';
    case 'grown':
      if (value.form === 'nested') return value.key === undefined ? 'array' : 'object';
      return value.form === 'Buffer' ? 'bytes' : value.form;
    case 'forged':
      return 'odd';
    default:
      return value.kind;
  }
}

export const familyOfShape = (shape: Shape): Family =>
  shape.type === 'literal' ? familyOf(shape.value) : shape.type;

/** The most general shape of a family. */
export function shapeOf(family: Exclude<Family, 'odd'>): Shape {
  if (family === 'array') return { type: 'array', element: { shapes: [] } };
  return family === 'object' ? { type: 'object', fields: [] } : { type: family };
}
