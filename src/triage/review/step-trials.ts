// Which of the steps around the failing call matter.
import { standsAlone } from '../../generate/recombine.js';
import { isCloser } from '../../learn/entry-roles.js';
import { callsOf, type Call, type Step } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import { contentsOf, rewriteSteps, usedIds } from '../../program/walk.js';
import { omit } from '../../support/omit.js';
import type { Knowledge } from './knowledge.js';
import type { Cure } from './reason.js';
import { withCall, withObject, withoutLeftovers } from './swaps.js';
import { isClean, isCured, type Trials } from './trials.js';

const MOST = { calls: 6, siblings: 6 };

/** The calls that are there for what they do, and not for their results. */
function callsForEffect(steps: Step[]): Call[] {
  const used = usedIds(steps);
  return callsOf({ steps }).filter(({ id }) => !used.has(id));
}

/** Drops the calls that do not matter. Gives the earlier ones that do, the latest first. */
export async function dropIdleCalls(trials: Trials): Promise<Call[]> {
  const needed: Call[] = [];
  for (const call of callsForEffect(trials.steps).reverse().slice(0, MOST.calls)) {
    const { steps, last, current } = trials;
    // A fault that comes after the calls may be an earlier one's.
    const isRunning = call === last && current.outcome.exit.phase === 'call';
    if (isRunning || callsOf({ steps }).length === 1) continue;
    const rest = withoutLeftovers(
      steps,
      steps.filter((step) => step !== call),
    );
    if (isCured(await trials.adopt(rest)) && call !== last) needed.push(call);
  }
  return needed;
}

/** `isLockWait`: the hanging thread's stack shows that it waits for a lock. */
export function cureAmong(needed: Call[], { current }: Trials, isLockWait: boolean): Cure | undefined {
  const { exit, run } = current.outcome;
  const wasRefused = ({ entry, caught }: Call) =>
    caught && run.counts.some(({ name, calls, accepted }) => name === entry && accepted < calls);
  const culprit = exit.limit && (needed.find(wasRefused) ?? (isLockWait ? needed[0] : undefined));
  if (culprit)
    return { reason: { type: 'left behind', call: culprit.entry, isLock: isLockWait }, isClean: true };
  const closer = needed.find(({ entry }) => isCloser(entry));
  return closer && { reason: { type: 'closed', closer: closer.entry }, isClean: true };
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
    .map((other) => withCall(steps, call, { ...other, id: call.id, holder: call.holder }));
}

/** Has entries that the package offers do what undocumented ones did before the last call. */
export async function preferOfferedEntries(trials: Trials, knowledge: Knowledge): Promise<void> {
  if (!knowledge.entry(trials.last.entry)?.isOffered) return;
  for (const { id, entry } of callsOf(trials.current.program)) {
    const call = callsOf(trials.current.program).find((one) => one.id === id);
    if (!call || knowledge.entry(entry)?.isOffered) continue;
    for (const steps of offeredInPlaceOf(call, trials.steps, knowledge).slice(0, MOST.siblings))
      if ((await trials.adopt(steps)) === 'same') break;
  }
}
