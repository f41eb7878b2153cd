// Whether our sandbox caused a crash. The addon is never let out: what it is refused only seems to succeed.
import { sameFault } from '../detect/crash/same-fault.js';
import { refusalsIn } from '../protocol/jobs.js';
import { crashOf } from '../protocol/outcome.js';
import type { Reproducer, RunMode } from '../protocol/reproducer.js';
import { runsToBeSure, type Fault } from './verdict.js';
import type { TriageView } from './view.js';

/** `excuse` is set if the fault needs a refusal. Otherwise `refused` is the last that came before it. */
export async function trySandbox(
  fault: Fault,
  reproducer: Reproducer,
  { sandboxed }: TriageView,
): Promise<{ excuse?: string; refused?: string }> {
  const { program, outcome } = fault;
  // A leak or an overrun on the way out of a failure is a fault whatever failed.
  const isOwnVerdict = outcome.exit.record?.facts?.detector ?? outcome.diagnosis.kind.startsWith('cuda-');
  if (!sandboxed || isOwnVerdict || program.misuse || outcome.diagnosis.kind === 'unwired') return {};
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
    if (!refused || isVoid || sameFault('change', outcome, crashOf(ended))) return { refused };
  }
  return { excuse: `the sandbox refused \`${refused}\`, and it does not occur when that seems to succeed` };
}
