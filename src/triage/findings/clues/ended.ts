// The clues of every fault that is not one of memory.
import { functionOf } from '../../../detect/crash/wild-access.js';
import { isLibraryFile, isLibraryFrame } from '../../../report/frames.js';
import { isThrowIntoTerminated, type Facts } from '../facts.js';
import type { CodePlaces } from './code-places.js';
import { stackOf, type Words } from './words.js';

/** The process was ended on purpose, through functions that many mistakes pass. */
const ENDED = ['abort', 'trap', 'illegal-instruction', 'exit', 'fatal-error', 'uncaught-exception'];
const RUST_STANDARD = /^(\/rustc\/|library\/)/;

/** The first of the lines through which it recurses, which all instances of a template share. */
function recursionOf({ frames }: Facts): string | undefined {
  const lines = frames.flatMap((frame) =>
    frame.file && !isLibraryFrame(frame) ? `${frame.file}:${frame.line}` : [],
  );
  return lines.filter((one, at) => lines.indexOf(one) < at).sort()[0];
}

/** A reference or a thread is no result of its call, so it cannot be followed to the code that answers for it. */
export const isUnfollowed = ({ outcome }: Facts): boolean =>
  ['references', 'threads'].includes(outcome.exit.record?.facts?.resource ?? '');

export async function whereEnded(facts: Facts, code: CodePlaces): Promise<Words[]> {
  const { outcome, native, isTarget } = facts;
  const { kind, site, cause, message } = outcome.diagnosis;
  const stack = stackOf(facts);
  const file = /\(([^()]+):\d+\)$/.exec(message)?.[1];
  if (kind === 'hang') {
    const spins = stack[0] && isTarget(stack[0].module) ? functionOf(outcome.exit, isTarget) : undefined;
    return [[kind, spins ?? native]];
  }
  if (kind === 'leak' || kind === 'uninitialised') {
    const allocated = stackOf(facts, 'allocated');
    return [[kind, (await (isUnfollowed(facts) ? code.caller(allocated) : code.owner(allocated))) ?? site]];
  }
  if (kind === 'stack-overflow') return [[kind, recursionOf(facts) ?? site]];
  // Either access may be the later one, and one lock guards all of a block.
  if (kind === 'data-race')
    return [
      [kind, await code.struck(stack)],
      [kind, await code.owner(stackOf(facts, 'allocated'))],
    ];
  if (kind === 'unwired') return [message.startsWith('undefined symbol') ? [site] : [site, native]];
  if (kind === 'panic' && file) return [RUST_STANDARD.test(file) ? [site, native] : [site]];
  if (kind === 'panic') return [[site, native]];
  if (kind === 'assertion' && file && !isLibraryFile(file) && site !== cause) return [[site]];
  // Every throw passes this line of node-addon-api, and one setting mends it.
  if (isThrowIntoTerminated(facts)) return [[cause, 'in a terminated worker']];
  // The code that throws is often a helper, and the mistake is that of whoever went on after an earlier throw.
  if (message.includes('ThrowAsJavaScriptException'))
    return [[kind, (await code.ender(stack)) ?? '', native]];
  if (kind === 'assertion') return [[site, (await code.ender(stack)) ?? native]];
  return [[kind, (await (ENDED.includes(kind) ? code.ender(stack) : code.struck(stack))) ?? native]];
}
