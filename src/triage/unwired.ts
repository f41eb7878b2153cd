// Faults of wiring that throw instead of crashing.
import type { Program } from '../program/program.js';
import type { CrashOutcome } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { isFile, readText } from '../support/files.js';
import type { Fault } from './verdict.js';

const SYMPTOMS = [
  {
    site: 'unwired missing',
    message: 'declared in the types, but missing at run time',
    shows: (output: string) =>
      /^TypeError: (addon\S* is not a (function|constructor)|Cannot read properties of undefined)/m.test(
        output,
      ) && /^TypeError.*\n\s+at .*repro\.cjs/m.test(output),
  },
  {
    site: 'unwired recursion',
    message: 'the wrapper calls itself without end, instead of the native function',
    shows(output: string) {
      const frames =
        /^RangeError: Maximum call stack.*\n((?:\s+at .*\n)+)/m.exec(output)?.[1]?.split('\n') ?? [];
      return frames.length > 8 && new Set(frames.slice(3)).size <= 4;
    },
  },
];

/** The error of a call in a package's own file, whose first frame names that file. */
const NOT_A_FUNCTION =
  /^TypeError: ([\w$.]+) is not a (?:function|constructor)\n\s+at (?:.*\()?(?:file:\/\/)?(\/.*?):\d+:\d+/m;

async function missingBinding(output: string): Promise<{ site: string; message: string } | undefined> {
  const [, callee, file] = NOT_A_FUNCTION.exec(output) ?? [];
  if (!callee || !file || !/\.[cm]?js$/.test(file) || !isFile(file) || file.endsWith('repro.cjs'))
    return undefined;
  const { isFixedAtLoad } = await import('./missing-binding.js');
  return isFixedAtLoad(callee, readText(file))
    ? { site: 'unwired binding', message: `the wrapper calls ${callee}, which its binding does not have` }
    : undefined;
}

/** Runs the program's script, and gives a fault if its error shows that `entry` is not wired. */
export async function checkWiring(
  entry: string,
  program: Program,
  reproducer: Reproducer,
): Promise<Fault | undefined> {
  const { run } = await reproducer.run([program], 'script');
  const { status, output } = run.ending;
  if (status !== 1) return undefined;
  const symptom = SYMPTOMS.find(({ shows }) => shows(output)) ?? (await missingBinding(output));
  if (!symptom) return undefined;
  const { site, message } = symptom;
  const outcome: CrashOutcome = {
    type: 'crash',
    run,
    exit: { ...run.ending, phase: 'call' },
    diagnosis: { kind: 'unwired', message, site, cause: site },
  };
  // The script throws, which is not dying.
  return {
    type: 'fault',
    program,
    outcome,
    entry,
    confirmed: { runs: 1, hits: 1, plainNode: false },
    callMs: reproducer.timeoutMs,
  };
}
