// Keys for what a call did. A program that shows a new key is worth keeping. This runs after every program.
import { isProxy } from 'node:util/types';
import { FAMILIES, familyOf } from '../program/family.js';
import type { Call } from '../program/program.js';
import { questionsIn } from '../protocol/trace.js';
import { hashText, mix } from '../support/hash.js';

const MOST_REMEMBERED = 512;
/** Errors that differ in their numbers alone may be different checks, or one that quotes its argument. */
const VARIANTS = 4;

const FAMILY_CODES = new Map(FAMILIES.map((family, code) => [family, code]));

export function messageOf(error: unknown): string {
  try {
    const message = typeof error === 'string' ? error : (error as { message?: unknown }).message;
    return typeof message === 'string' ? message.slice(0, 300) : 'a value that is no error';
  } catch {
    return 'a value that is no error';
  }
}

const refusalKeys = new Map<string, number>();

export function refusalKey(message: string): number {
  let key = refusalKeys.get(message);
  if (key !== undefined) return key;
  const essence = message
    .replace(/\b(received|got|found|but was|but is)\b[^]*/i, '')
    .replace(/(['"`])((?:(?!\1)[^])*)\1/g, (quoted, _mark, text: string) =>
      /^\w{1,24}$/.test(text) ? quoted : '',
    )
    .replace(/\S*\/\S*|[^ -~]/g, '')
    .slice(0, 100);
  key = mix(hashText(essence.replace(/-?\d[\d.e+-]*/g, '')), hashText(essence) % VARIANTS);
  if (refusalKeys.size >= MOST_REMEMBERED) refusalKeys.clear();
  refusalKeys.set(message, key);
  return key;
}

const keysOfTraces = new Map<string, number[]>();

/** Most traces are like an earlier one, and reading one costs as much as many calls. */
export function questionKeys(trace: string): number[] {
  let keys = keysOfTraces.get(trace);
  if (keys) return keys;
  if (keysOfTraces.size >= MOST_REMEMBERED) keysOfTraces.clear();
  keysOfTraces.set(trace, (keys = questionsIn(trace).map(hashText)));
  return keys;
}

/** An error that quotes an argument would otherwise be a new one for each. */
export function withoutQuotedArguments(message: string, { args }: Call): string {
  let rest = message;
  for (const arg of args)
    if (arg.kind === 'string' && rest.includes(arg.value))
      rest = rest.replace(`"${arg.value}"`, '').replace(`'${arg.value}'`, '');
  return rest;
}

export function resultCode(result: unknown): number {
  switch (typeof result) {
    case 'number':
      // Often a status, where success and failure are different behaviours.
      return result === 0 ? 1 : result === 1 ? 2 : result < 0 ? 3 : 4;
    case 'boolean':
      return result ? 5 : 6;
    case 'undefined':
      return 7;
    case 'object':
      return result === null
        ? 8
        : !isProxy(result) && Array.isArray(result)
          ? result.length > 0
            ? 9
            : 10
          : ArrayBuffer.isView(result)
            ? 11
            : 12;
    default:
      return typeof result === 'string' ? 13 : 14;
  }
}

/** Calls `see` with each key of an accepted call. */
export function acceptedKeys({ args }: Call, result: unknown, see: (key: number) => void): void {
  see(1000 + resultCode(result));
  see(2000 + Math.min(args.length, 12));
  for (let position = 0; position < args.length && position < 12; position++)
    see(3000 + 16 * position + FAMILY_CODES.get(familyOf(args[position]!))!);
}
