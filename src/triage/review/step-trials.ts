// Which of the steps around the failing call matter.
import { standsAlone } from '../../generate/recombine.js';
import { withCall, withObject, withoutLeftovers } from '../../generate/swaps.js';
import { isCloser } from '../../learn/entry-roles.js';
import { callsOf, type Call, type Step } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import { callsForEffect, contentsOf, neededFor, rewriteSteps, usedIds } from '../../program/walk.js';
import { omit } from '../../support/omit.js';
import type { Knowledge } from './knowledge.js';
import type { Cure } from './reason.js';
import { isClean, isCured, type Result, type Trials } from './trials.js';

const MOST = { calls: 12, siblings: 6 };

export interface Needed {
  call: Call;
  /** What became of the last call without it. */
  result: Result;
}

/** Drops the calls that do not matter. Gives the earlier ones that do, the latest first. */
export async function dropIdleCalls(trials: Trials): Promise<Needed[]> {
  const needed: Needed[] = [];
  const bare = neededFor(trials.steps);
  if (bare.length < trials.steps.length - 1 && trials.steps.at(-1)?.op === 'call') await trials.adopt(bare);
  for (const call of callsForEffect(trials.steps).reverse().slice(0, MOST.calls)) {
    const { steps, last, current } = trials;
    // A fault that comes after the calls may be an earlier one's.
    const isRunning = call === last && current.outcome.exit.phase === 'call';
    if (isRunning || callsOf({ steps }).length === 1) continue;
    const rest = withoutLeftovers(
      steps,
      steps.filter((step) => step !== call),
    );
    const result = await trials.adopt(rest);
    if (isCured(result) && call !== last) needed.push({ call, result });
  }
  return needed;
}

/** `isLockWait`: the hanging thread's stack shows that it waits for a lock. */
export function cureAmong(all: Needed[], { current }: Trials, isLockWait: boolean): Cure | undefined {
  const needed = all.map(({ call }) => call);
  const { exit, run } = current.outcome;
  const wasRefused = ({ entry, caught }: Call) =>
    caught && run.counts.some(({ name, calls, accepted }) => name === entry && accepted < calls);
  const culprit = exit.limit && (needed.find(wasRefused) ?? (isLockWait ? needed[0] : undefined));
  if (culprit)
    return { reason: { type: 'left behind', call: culprit.entry, isLock: isLockWait }, isClean: true };
  // A closer that has not finished overlaps with the next call, which is another matter.
  const mayBePending = ({ wait, args }: Call) =>
    exit.phase === 'async' && !wait && args.at(-1)?.kind === 'callback';
  const closer = needed.find((call) => isCloser(call.entry) && !mayBePending(call));
  return closer && { reason: { type: 'after call', entry: closer.entry }, isClean: true };
}

/** A call that leaves a null pointer where the last call works without it, whatever its name. */
export function spoilerAmong(needed: Needed[], { current }: Trials): Cure | undefined {
  const spoiler = current.outcome.diagnosis.nearNull && needed.find(({ result }) => result === 'accepted');
  const isSure = spoiler && current.outcome.exit.phase === 'call';
  return isSure ? { reason: { type: 'after call', entry: spoiler.call.entry }, isClean: true } : undefined;
}

export async function tryWithoutReentry(trials: Trials): Promise<Cure | undefined> {
  const step = contentsOf([trials.last]).steps[1];
  if (!step) return undefined;
  const value = (old: Value): Value => {
    if (old.kind === 'callback') return omit(old, 'steps');
    if (old.kind !== 'object') return old;
    return { ...old, fields: old.fields.map((one) => (one.getter === 'throw' ? one : omit(one, 'getter'))) };
  };
  const result = await trials.adopt(rewriteSteps(trials.steps, { value }));
  return isCured(result) ? { reason: { type: 'mid-call', step }, isClean: isClean(result) } : undefined;
}

export async function tryWithoutCollection(trials: Trials): Promise<Cure | undefined> {
  const { steps, current } = trials;
  const { exit, diagnosis } = current.outcome;
  const usesFreed = exit.phase === 'async' || (exit.phase === 'call' && diagnosis.kind === 'use-after-free');
  if (!usesFreed || !steps.some(({ op }) => op === 'gc')) return undefined;
  const result = await trials.adopt(steps.filter(({ op }) => !['gc', 'drop', 'stall'].includes(op)));
  return isClean(result) ? { reason: { type: 'collected' }, isClean: true } : undefined;
}

function offeredInPlaceOf(call: Call, steps: Step[], knowledge: Knowledge): Step[][] {
  const isOffered = ({ entry }: Call) => knowledge.entry(entry)?.isOffered;
  const handle = usedIds(steps).has(call.id) && knowledge.handlesOf([call])[0];
  if (handle) {
    const recipe = knowledge.recipesOf(handle.type).find((one) => callsOf(one).every(isOffered));
    return recipe ? [withObject(steps, handle, recipe)] : [];
  }
  return knowledge
    .siblingsOf(call.entry)
    .flatMap(({ isOffered, seeds: [seed] }) =>
      isOffered && seed?.call.args.every(standsAlone) ? seed.call : [],
    )
    .map((other) =>
      withCall(steps, call, { ...other, caught: call.caught, id: call.id, holder: call.holder }),
    );
}

/** Has entries that the package offers do what undocumented ones did before the last call. True if any did. */
export async function preferOfferedEntries(trials: Trials, knowledge: Knowledge): Promise<boolean> {
  const before = trials.current;
  if (!knowledge.entry(trials.last.entry)?.isOffered) return false;
  for (const { id, entry } of callsOf(trials.current.program)) {
    const call = callsOf(trials.current.program).find((one) => one.id === id);
    if (!call || knowledge.entry(entry)?.isOffered) continue;
    for (const steps of offeredInPlaceOf(call, trials.steps, knowledge).slice(0, MOST.siblings))
      if ((await trials.adopt(steps)) === 'same') break;
  }
  return trials.current !== before;
}
