import { isDeprecatedCall } from '../../mutate/overloads.js';
import type { Call } from '../../program/program.js';
import type { Forbidden } from '../../protocol/recording.js';
import { describeFunction, type Callable } from '../functions.js';

/** Gives the test of whether a call is one that no script may make. `real` is the function behind its entry. */
export function forbiddenTest(forbidden: Forbidden | undefined): (call: Call, real: Callable) => boolean {
  if (!forbidden) return () => false;
  const names = new Set(forbidden.names);
  const patterns = forbidden.patterns.map((source) => new RegExp(source));
  const answers = new Map<string, boolean>();

  function isForbidden(name: string, real: Callable): boolean {
    if (names.has(name) || patterns.some((pattern) => pattern.test(`_${name}`))) return true;
    const { deprecated, sourceHash = '' } = describeFunction(real);
    return (forbidden!.marked && deprecated !== undefined) || forbidden!.sourceHashes.includes(sourceHash);
  }

  return (call, real) => {
    if (!answers.has(call.entry)) answers.set(call.entry, isForbidden(call.entry, real));
    return answers.get(call.entry)! || isDeprecatedCall(call, forbidden.overloads);
  };
}
