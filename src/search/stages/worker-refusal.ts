// Node loads an addon that is not made for workers in one all the same, unless the main thread has it already.
import type { LaunchSpec } from '../../executor/executor-config.js';
import type { Executor } from '../../executor/executor.js';
import { START_MS } from '../../executor/watchdog.js';
import { quote } from '../../program/literals.js';

const refusalOf = (index: number) => `binding-fuzz: a worker cannot load binary ${index}.`;

const scriptFor = (binaries: string[]) => `
const { Worker, isMainThread, workerData } = require('node:worker_threads');
const binaries = [${binaries.map((binary, index) => `[${quote(binary)}, ${quote(refusalOf(index))}]`).join(', ')}];
function loads([binary]) {
  try {
    process.dlopen({ exports: {} }, binary);
    return true;
  } catch {
    return false;
  }
}
if (isMainThread) new Worker(__filename, { workerData: binaries.filter(loads) });
else for (const one of workerData) if (!loads(one)) require('node:fs').writeSync(2, one[1] + '\\n');
`;

/** The binaries that the main thread loads and a worker then cannot. A crash on the way is no refusal. */
export async function refusingWorkers(
  executor: Executor,
  spec: LaunchSpec,
  binaries: string[],
): Promise<string[]> {
  const { ending } = await executor.runScript(spec, scriptFor(binaries), START_MS);
  return binaries.filter((_, index) => ending.output.includes(refusalOf(index)));
}
