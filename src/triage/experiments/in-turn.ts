// A race and a mistake that needs none may strike at one line. Only running the calls in turn tells them apart.
import type { Program, Step } from '../../program/program.js';
import type { FailingProgram } from '../../protocol/crash.js';
import type { Reproducer } from '../../protocol/reproducer.js';
import { omit } from '../../support/omit.js';
import { CHANCY_RUNS } from '../verdict.js';
import { isClean, Trials } from './trials.js';

/** A callback that has not come by then may never come. */
const TRIAL_MS = 500;
/** For each run that it took the program to fail. */
const CLEAN_RUNS = 6;

function waitedFor(step: Step): Step {
  if (step.op !== 'call' || step.wait || step.access !== 'call') return step;
  return step.args.at(-1)?.kind === 'callback'
    ? { ...step, wait: 'callback', args: step.args.with(-1, { kind: 'done' }) }
    : { ...step, wait: 'promise' };
}

/** One round of the program, in which each call has answered before the next step. */
export const inTurn = (program: Program): Program => ({
  ...omit(program, 'repeat'),
  steps: program.steps.map(waitedFor),
});

export async function isCleanInTurn(fault: FailingProgram, reproducer: Reproducer): Promise<boolean> {
  const { program, outcome } = fault;
  if (outcome.exit.phase !== 'async' || outcome.exit.limit || program.ending) return false;
  const quick = reproducer.withTimeout(Math.min(TRIAL_MS, reproducer.timeoutMs));
  const turned = inTurn(program);
  if (JSON.stringify(turned) === JSON.stringify(program)) return false;
  const run = (one: Program) => new Trials(fault, quick, () => true, 'kind').adopt(one.steps, one);
  // A fault that is merely rare, or that a fork does not show, is absent in turn too.
  for (let tries = 1; tries <= CHANCY_RUNS.least; tries++) {
    if ((await run(program)).result !== 'same') continue;
    let wanted = CLEAN_RUNS * tries;
    // On a busy machine a run may give up on an answer, and then shows nothing.
    for (let left = 2 * wanted; left > 0 && wanted > 0; left--) {
      const trial = await run(turned);
      if (trial.outcome) return false;
      if (isClean(trial)) wanted--;
    }
    return wanted === 0;
  }
  return false;
}
