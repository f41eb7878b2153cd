// Which of an entry's errors stands between it and success. The commonest is mostly its first check of a type.
import { placesOf } from '../program/places.js';
import type { Call } from '../program/program.js';
import type { Value } from '../program/value.js';
import { decodeTrace } from '../protocol/trace.js';

/** What the engine and the usual argument checks say of a wrong type or count. */
const WRONG_TYPE =
  /cannot (convert|read prop|set prop|destructure|use 'in')|iterable|is not (a function|an? \w+$)|was expected|failed to convert|illegal (invocation|constructor)|invalid arg|arguments|thrown on purpose|without (the )?'?new|\b(expected|must be|should be)\b.{0,40}\b(string|number|integer|boolean|function|object|array|buffer|type)\b/i;
const ODD_KINDS: Value['kind'][] = ['oddity', 'forged'];

/** A call that a user might make, unlike those that only try to confuse the addon. */
function isOrdinary({ self, args }: Call): boolean {
  const isOdd = (value: Value) =>
    ODD_KINDS.includes(value.kind) || (value.kind === 'object' && value.fields.some(({ getter }) => getter));
  return !self && !placesOf(args).some(({ value }) => isOdd(value));
}

export class Obstacle {
  /** The error of the call that got furthest. */
  message: string | undefined;
  private rank: number[] = [];

  /** Of calls that got equally far, the latest stands, since it builds on what was learned from the others. */
  note(message: string, call: Call, trace = ''): void {
    const answered = decodeTrace(trace).filter(({ status }) => status === 0);
    const depth = new Set(answered.map((event) => `${event.call} ${String(event.place)} ${event.key}`)).size;
    const rank = [Number(isOrdinary(call)), Number(!WRONG_TYPE.test(message)), depth];
    const lead = rank.map((value, at) => value - (this.rank[at] ?? 0)).find((gap) => gap !== 0) ?? 0;
    if (lead < 0) return;
    this.message = message;
    this.rank = rank;
  }
}
