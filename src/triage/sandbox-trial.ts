// Whether our sandbox caused a crash. The addon is never let out: what it is refused only seems to succeed.
import { sameFault } from '../crash/same-fault.js';
import { crashOf } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { runsToBeSure, type Fault } from './verdict.js';
import type { TriageView } from './view.js';

/** As native/sandbox/stand_ins.cc writes it. */
const STOOD_IN = /^binding-fuzz stood in for (.*)$/gm;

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
  let refused: string | undefined;
  for (let run = 0; run < runsToBeSure(fault); run++) {
    const ended = await reproducer.withStandIns().run([program], program.watch ? 'fresh' : 'script');
    const { output, signal } = ended.run.ending;
    refused = [...output.matchAll(STOOD_IN)].at(-1)?.[1];
    // A thread that blocks signals dies of the trap itself.
    const isVoid = ended.type === 'error' || signal === 'SIGSYS';
    if (!refused || isVoid || sameFault('change', outcome, crashOf(ended))) return undefined;
  }
  return `the sandbox refused \`${refused}\`, and it does not occur when that seems to succeed`;
}
