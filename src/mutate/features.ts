// Names the traits of a program, so that those which always crash can be left out.
import { isUtf8 } from 'node:buffer';
import { familyOf } from '../program/family.js';
import { placesOf } from '../program/places.js';
import type { Call, Program } from '../program/program.js';
import type { Slot } from '../program/shape.js';
import { UNDEFINED, type Value } from '../program/value.js';
import { fits, slotAt } from './arguments.js';

/** A parser that trusts its input to be UTF-8 crashes all over on a buffer that is not. */
export const NOT_TEXT = 'bytes that are no text';

function magnitude(size: number): string {
  if (Number.isNaN(size) || size < 0) return 'negative';
  if (size < 1) return 'zero';
  return size <= 16
    ? 'small'
    : size <= 256
      ? 'medium'
      : size <= 8192
        ? 'large'
        : size < 2 ** 24
          ? 'larger'
          : 'huge';
}

function detailOf(value: Value, program: Program): string | undefined {
  switch (value.kind) {
    case 'number':
    case 'bigint':
      return magnitude(Number(value.value));
    case 'bytes':
      return value.backing ?? magnitude(value.length);
    case 'string':
      return value.value.includes('\0') ? 'nul' : magnitude(value.value.length * (value.repeat ?? 1));
    case 'array':
      return magnitude(value.items.length);
    case 'boolean':
      return String(value.value);
    case 'oddity':
      return value.name;
    case 'callback':
      return value.steps ? 'reenters' : value.result === 'throw' ? 'throws' : undefined;
    case 'object':
      return value.fields.some(({ getter }) => getter)
        ? 'getter'
        : value.fields.length === 0
          ? 'empty'
          : undefined;
    case 'ref': {
      const maker = program.steps.find((step) => 'id' in step && step.id === value.id);
      return maker?.op === 'call' ? maker.entry : maker?.op;
    }
    default:
      return value.kind;
  }
}

/** The arguments of the calls that prepare for the focus. These features mean the same whatever the focus is. */
export const helperFeatures = (program: Program, focus: Call | undefined): string[] =>
  program.steps.flatMap((step) =>
    step === focus || step.op !== 'call'
      ? []
      : step.args.map((arg, at) => `${step.entry} ${at} ${familyOf(arg)} ${detailOf(arg, program)}`),
  );

export const isOfLargeSize = (feature: string): boolean => / (large|larger|huge|negative)$/.test(feature);

export function featuresOf(program: Program, focus: Call, params: Slot[]): string[] {
  const features = [`count ${focus.args.length}`, `access ${focus.access}`];
  if (focus.self) features.push('this wrong', `this ${focus.self.kind} ${detailOf(focus.self, program)}`);
  const padded = [...focus.args, ...params.slice(focus.args.length).map(() => UNDEFINED)];
  for (const { path, value } of placesOf(padded)) {
    const place = `${path.join('.')} ${familyOf(value)}`;
    features.push(place, `${place} ${detailOf(value, program)}`);
    if (value.kind === 'bytes' && !isUtf8(Buffer.from(value.fill, 'hex'))) features.push(NOT_TEXT);
    if (!fits(value, slotAt(params, path))) features.push(`${path.join('.')} misfit`, 'misfit');
  }
  const others = program.steps
    .filter((step) => step !== focus)
    .map((step) => (step.op === 'call' ? step.entry : step.op));
  features.push(...helperFeatures(program, focus));
  if (others.length > 0)
    features.push(`after only ${others.join()}`, ...others.map((name) => `with ${name}`));
  return [...new Set(features)];
}
