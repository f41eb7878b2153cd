// What a bad pointer meets differs from one process to the next. A program that does not fail again as it did may still fail.
import { sameFault } from '../detect/crash/same-fault.js';
import { GUARDED, type Program } from '../program/program.js';
import type { FailingProgram } from '../protocol/crash.js';
import type { CrashOutcome } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { omit } from '../support/omit.js';
import { asScript, attempt } from './attempt.js';

const isDeath = (outcome: CrashOutcome | undefined): outcome is CrashOutcome =>
  outcome?.type === 'crash' && !outcome.diagnosis.excuse;

/** In whichever way the program dies under guards, or else as a script. */
export async function* otherDeaths(
  { program, outcome: first }: FailingProgram,
  reproducer: Reproducer,
): AsyncGenerator<FailingProgram> {
  const bare = omit(program, 'watch');
  const script: Program = { ...bare, tolerant: true };
  const died = await asScript(reproducer, script);
  if (isDeath(died)) {
    // A script does not say which of its calls is running.
    const isSameCall = sameFault('export', first, died);
    const entry = isSameCall ? first.run.entry : undefined;
    yield { program: script, outcome: { ...died, run: { ...died.run, entry } } };
  }
  if (program.ending || program.script) return;
  const guarded: Program = { ...bare, steps: [...bare.steps, { op: 'gc' }], watch: GUARDED };
  const caught = await attempt(reproducer, guarded);
  if (isDeath(caught)) yield { program: guarded, outcome: caught };
}
