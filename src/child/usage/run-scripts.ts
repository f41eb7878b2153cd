// Runs READMEs, examples and tests under the recorder. Whatever goes wrong in one of them is passed over.
import Module, { createRequire } from 'node:module';
import { dirname, join, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { runInThisContext } from 'node:vm';
import { PHASE, WORD } from '../../protocol/journal-layout.js';
import type { RecordedCall, UsageJob, UsageScript } from '../../protocol/recording.js';
import type { Callable } from '../functions.js';
import { loadModule } from '../load.js';
import { installRecorders } from '../record/install.js';
import type { Recorder } from '../record/recorder.js';
import type { Child } from '../start.js';
import { collector, Waiter } from '../waiter.js';
import { freeNames } from './free-names.js';
import { argumentFixer, linkPackage } from './scratch-files.js';
import { standIn } from './stand-in.js';
import { TestFrameworks, type RunStep } from './test-frameworks.js';

/** How long to wait for a promise that no pending request will settle. */
const GRACE_MS = 25;
const POLL_MS = 5;

/** Where a package's own tests import it from, when its sources are not JavaScript or were not published. */
const SOURCE_ENTRY = /^((src|lib|source)(\/|$))?(index(\.[cm]?[jt]s)?)?$/;

type Load = (request: string, parent: Module | undefined, ...rest: unknown[]) => unknown;

/** From here on, scripts get the package by its name, and a stand-in for frameworks and for what is not installed. */
function redirectImports(
  root: string,
  named: Map<string, unknown>,
  frameworks: TestFrameworks,
  recorders: Recorder[],
): void {
  const loader = Module as unknown as { _load: Load };
  const load = loader._load;
  loader._load = (request, parent, ...rest) => {
    if (recorders.some(({ isInside }) => isInside)) return load(request, parent, ...rest);
    try {
      return named.get(request) ?? frameworks.moduleFor(request) ?? load(request, parent, ...rest);
    } catch {
      const from = request.startsWith('.') ? parent?.filename : undefined;
      const isMain = from !== undefined && SOURCE_ENTRY.test(relative(root, resolve(dirname(from), request)));
      return (isMain && [...named.values()][0]) || standIn();
    }
  };
}

function runScript({ file, code }: UsageScript, scope: object, module: { exports: unknown }): unknown {
  const parameters = 'require, module, exports, __filename, __dirname, importMeta';
  const source = `(function (scope) { with (scope) return async function (${parameters}) { {\n${code}\n} }; })`;
  const script = (runInThisContext(source, { filename: file }) as (scope: object) => Callable)(scope);
  // A script may run its example only when it is the main module.
  const require = Object.assign(createRequire(file), { main: module });
  const importMeta = { url: pathToFileURL(file).href, filename: file, dirname: dirname(file) };
  return script(require, module, module.exports, file, dirname(file), importMeta);
}

const timerCount = () => process.getActiveResourcesInfo().filter((name) => name === 'Timeout').length;

export async function runScripts({ journal, probe }: Child, job: UsageJob): Promise<void> {
  const { words } = journal;
  const { root, entryPoints } = job;
  const output = {
    send: (message: RecordedCall) => journal.send(message),
    fixArgument: argumentFixer(root),
    onForbidden: (entry: string) => void journal.send({ type: 'refusals', counts: [[entry, 1]] }),
  };
  const recorders = installRecorders(job.surfaces, output);
  const named = new Map<string, unknown>();
  for (const entryPoint of entryPoints) {
    const { exports } = await loadModule(root, entryPoint);
    named.set(entryPoint.name, recorders.adopt('public', join(root, entryPoint.file), exports));
  }
  linkPackage(root);
  const frameworks = new TestFrameworks();
  redirectImports(root, named, frameworks, recorders.all);
  const [packageName = '', main] = [...named][0] ?? [];
  const scope = freeNames({ main, packageName, recorders: recorders.all, frameworks: frameworks.names });
  // A test's own helpers are loaded by Node, and see only the globals.
  Object.assign(globalThis, frameworks.names, { expect: standIn(), gc: collector() });

  const waiter = new Waiter(probe);
  const deadline = performance.now() + job.milliseconds;
  const step: RunStep = async (start) => {
    if (performance.now() > deadline) return false;
    // Calls do not move the beat, so the watchdog's limit is for the whole step.
    words[WORD.phase] = PHASE.call;
    words[WORD.beat]!++;
    journal.flush?.();
    let isOver = false;
    const end = () => ((isOver = true), waiter.wake());
    void new Promise((settle) => settle(start())).then(end, end);
    await waiter.turn();
    await waiter.until(() => isOver && waiter.pending[0] === 0, GRACE_MS);
    return true;
  };
  const ownTimers = timerCount();
  for (const [index, script] of job.scripts.entries()) {
    words[WORD.index] = index;
    const module = { exports: {} };
    if (!(await step(() => runScript(script, scope, module)))) return;
    frameworks.addExported(module.exports);
    await frameworks.run(step);
  }
  // A script may make its calls from a timer.
  const end = performance.now() + job.timersMs;
  while (timerCount() > ownTimers && performance.now() < end)
    if (!(await step(() => sleep(POLL_MS, undefined, { ref: false })))) break;
  words[WORD.phase] = PHASE.gc;
  await waiter.collect();
}
