// Whether our sandbox caused a crash. The addon is never let out: what it is refused only seems to succeed.
import { sameFault } from '../crash/same-fault.js';
import { refusalsIn } from '../protocol/jobs.js';
import { crashOf } from '../protocol/outcome.js';
import type { Reproducer, RunMode } from '../protocol/reproducer.js';
import { runsToBeSure, type Fault } from './verdict.js';
import type { TriageView } from './view.js';

/** Says which refusal the fault needs, if a trial shows that it needs one. */
export async function refusalBehind(
  fault: Fault,
  reproducer: Reproducer,
  { sandboxed }: TriageView,
): Promise<string | undefined> {
  const { program, outcome } = fault;
  // A leak or an overrun on the way out of a failure is a fault whatever failed.
  const isOwnVerdict = outcome.exit.record?.facts?.detector ?? outcome.diagnosis.kind.startsWith('cuda-');
  if (!sandboxed || isOwnVerdict || program.misuse || outcome.diagnosis.kind === 'unwired') return undefined;
  // A fork is enough to show that nothing is refused, as is most often so.
  const ways: RunMode[] = Array<RunMode>(runsToBeSure(fault)).fill(program.watch ? 'fresh' : 'script');
  if (!program.ending && program.steps.length > 0) ways.unshift('fork');
  let refused: string | undefined;
  for (const how of ways) {
    const ended = await reproducer.withStandIns().run([program], how);
    const { output, signal } = ended.run.ending;
    refused = refusalsIn(output).at(-1);
    // A thread that blocks signals dies of the trap itself.
    const isVoid = ended.type === 'error' || signal === 'SIGSYS';
    if (!refused || isVoid || sameFault('change', outcome, crashOf(ended))) return undefined;
  }
  return `the sandbox refused \`${refused}\`, and it does not occur when that seems to succeed`;
}
