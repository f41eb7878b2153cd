// Says what a child's run amounts to.
import type { ExitInfo } from '../../protocol/exit-info.js';
import type { CrashOutcome, Outcome, Run } from '../../protocol/outcome.js';
import type { CrashContext } from './crash-context.js';
import { diagnose } from './diagnose.js';
import { placeWildAccess } from './wild-access.js';

/** A stuck child has no record of its own, so it gets the stack of a thread that is in the addon, the main one first. */
function withStuckThread(exit: ExitInfo, { samples }: Run, { isTarget }: CrashContext): ExitInfo {
  const stuck = samples.filter(
    ({ frames, facts }) => facts?.cudaKernel ?? frames.some(({ module }) => isTarget(module)),
  );
  return { ...exit, record: stuck.find(({ mainThread }) => mainThread) ?? stuck[0] };
}

function crashOutcome(run: Run, seen: ExitInfo, context: CrashContext): CrashOutcome {
  const { checks, isTarget } = context;
  const diagnosis = diagnose(seen, context);
  const exit: ExitInfo = {
    ...seen,
    record: checks.map((check) => check.improveRecord?.(seen)).find(Boolean) ?? seen.record,
    phase: checks.some(({ kinds }) => kinds[diagnosis.kind]?.isFoundByTrial) ? 'call' : seen.phase,
  };
  return {
    type: exit.limit ? 'limit' : 'crash',
    run,
    exit,
    diagnosis: placeWildAccess(diagnosis, exit, isTarget),
  };
}

export function outcomeOf(run: Run, context: CrashContext): Outcome {
  const { exit, messages } = run;
  if (exit)
    return crashOutcome(run, exit.limit === 'time' ? withStuckThread(exit, run, context) : exit, context);
  const error = messages.find((message) => message.type === 'error');
  return error ? { ...error, run } : { type: 'ok', run };
}
