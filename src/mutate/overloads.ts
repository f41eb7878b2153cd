import { familyOf } from '../program/family.js';
import type { Call } from '../program/program.js';
import type { Signature } from '../program/shape.js';
import { UNDEFINED } from '../program/value.js';
import { fits } from './arguments.js';
import type { Slice } from './slice.js';

/** A result of an earlier step may be of any type, so `resultsFit` says what to assume. */
function distance({ args }: Call, { params, rest }: Signature, resultsFit: boolean): number {
  let misfits = 0;
  for (let at = 0; at < Math.max(args.length, params.length); at++) {
    const arg = args[at] ?? UNDEFINED;
    const slot = params[at] ?? (rest ? params.at(-1) : undefined);
    const isMissing = familyOf(arg) === 'undefined' && slot?.shapes.length === 0 && !slot.optional;
    if (slot && resultsFit && arg.kind === 'ref') continue;
    if (slot ? isMissing || !fits(arg, slot) : familyOf(arg) !== 'undefined') misfits++;
  }
  return misfits;
}

/** Of equals the first, as TypeScript chooses. */
export const nearestOverload = <Overload extends Signature>(
  call: Call,
  overloads: Overload[],
): Overload | undefined =>
  overloads.toSorted((one, other) => distance(call, one, true) - distance(call, other, true))[0];

/** Whether the addon would take the call for one of a deprecated overload: whether that is the nearest. */
export function isDeprecatedCall(call: Call, overloads: Slice['overloads']): boolean {
  const known = Object.hasOwn(overloads, call.entry) ? overloads[call.entry] : undefined;
  if (!known) return false;
  const nearest = (signatures: Signature[], resultsFit: boolean) =>
    Math.min(...signatures.map((signature) => distance(call, signature, resultsFit)));
  const live = nearest(known.live, false);
  return live > 0 && nearest(known.deprecated, true) < live + (call.args.length > 1 ? 1 : 0);
}
