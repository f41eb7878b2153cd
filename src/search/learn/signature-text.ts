import { printFieldKey, quote } from '../../program/literals.js';
import type { Shape, Slot } from '../../program/shape.js';

const MOST_SHOWN = 8;

const some = (parts: string[], joint: string) =>
  [...parts.slice(0, MOST_SHOWN), ...(parts.length > MOST_SHOWN ? ['…'] : [])].join(joint);

function shapeText(shape: Shape, depth: number): string {
  switch (shape.type) {
    case 'number':
      return shape.format === undefined || shape.format === 'double' ? 'number' : shape.format;
    case 'bytes':
      return `${shape.view ?? 'TypedArray'}${shape.sizes?.length ? `(${shape.sizes.join(' | ')})` : ''}`;
    case 'literal':
      return shape.value.kind === 'string'
        ? quote(shape.value.value)
        : 'value' in shape.value
          ? String(shape.value.value)
          : shape.value.kind;
    case 'handle':
      return shape.name ?? 'handle';
    case 'date':
      return 'Date';
    case 'array':
      return `${slotText(shape.element, depth + 1).replace(/^.* .*$/, (text) => (text.startsWith('{') ? text : `(${text})`))}[]`;
    case 'object': {
      if (shape.fields.length === 0 || depth > 2) return 'object';
      const fields = shape.fields.map(
        (field) => `${printFieldKey(field.name)}${field.optional ? '?' : ''}: ${slotText(field, depth + 1)}`,
      );
      return `{ ${some(fields, ', ')} }`;
    }
    default:
      return shape.type;
  }
}

export const slotText = ({ shapes }: Slot, depth = 0): string =>
  shapes.length === 0 ? 'unknown' : some([...new Set(shapes.map((shape) => shapeText(shape, depth)))], ' | ');

/** `(name: string, { rowCount: int32 })` */
export function signatureText(params: Slot[]): string {
  const parts = params.map((slot) =>
    slot.name === undefined
      ? `${slotText(slot)}${slot.optional ? '?' : ''}`
      : `${slot.name}${slot.optional ? '?' : ''}: ${slotText(slot)}`,
  );
  return `(${parts.join(', ')})`;
}
