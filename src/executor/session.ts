// What every command that runs the addon starts from: its options, its target, and children to run it in.
import { TECHNIQUES, type Options, type Technique } from '../config/options.js';
import { resolveOptions } from '../config/resolve-options.js';
import type { UserOptions } from '../config/user-options.js';
import { usesCuda } from '../cuda/uses-cuda.js';
import { childEnvironment } from '../sandbox/environment.js';
import { Executor } from './executor.js';
import { openExecutorConfig, type ExecutorConfig } from './executor-config.js';
import { UsageError } from '../support/usage-error.js';
import { findBinaries, resolveTarget } from '../target/resolve.js';
import { sanitizerOf, type Sanitizer } from '../target/sanitizer.js';
import type { Target } from '../target/target.js';

export interface Session {
  options: Options;
  target: Target;
  /** The binaries that the target could load, as far as the disk tells. */
  candidates: string[];
  executorConfig: ExecutorConfig;
  executors: Executor[];
  sanitizer?: Sanitizer['name'];
  /** Ends every child, and makes every job that is under way throw `ExecutorClosed`. */
  halt(): Promise<void>;
  close(): Promise<void>;
}

const CONFIG_MS = 30_000;
/** These replace the allocator, which AddressSanitizer has done already. */
const NEED_THE_HEAP: Technique[] = ['guarded-heap', 'uninitialised', 'leaks'];

/** A config file may import the addon, so it runs in a child too. */
async function evaluateConfig(file: string, seed: number, flags: Options): Promise<unknown> {
  const executorConfig = openExecutorConfig(flags, [file], []);
  const executor = new Executor(executorConfig, 0);
  try {
    const spec = {
      moduleSet: { surface: 'public' as const, root: file, modules: [] },
      classes: [],
      preload: false,
    };
    const { messages, ending } = await executor.runFresh(
      spec,
      { type: 'config', file, seed, names: [] },
      CONFIG_MS,
    );
    const answer = messages.find((message) => message.type === 'config');
    if (answer) return answer.config;
    throw new UsageError(
      `${file}: its process ended while it was being read.\n${ending.output.slice(-2000)}`,
    );
  } finally {
    await executor.close();
    executorConfig.scratch.close();
  }
}

export const readOptions = (input: UserOptions & { target?: string }): Promise<Options> =>
  resolveOptions(input, evaluateConfig);

export async function openSession(
  options: Options,
  executorCount: number,
  alsoLoads: string[] = [],
): Promise<Session> {
  const target = resolveTarget(options.target, { cwd: process.cwd(), types: options.types });
  const candidates = findBinaries(target);
  const sanitizer = sanitizerOf(candidates);
  const without = [...options.without, ...(sanitizer?.name === 'asan' ? NEED_THE_HEAP : [])];
  const loads = [target.path, ...candidates, ...(options.config ? [options.config.file] : []), ...alsoLoads];
  const executorConfig = openExecutorConfig(
    options,
    loads,
    TECHNIQUES.filter((technique) => !without.includes(technique)),
  );
  if (sanitizer) {
    Object.assign(executorConfig.extras.env, sanitizer.env, { LD_PRELOAD: sanitizer.preload.join(':') });
    executorConfig.extras.read.push(...sanitizer.read);
  }
  const use = usesCuda(candidates, { ...process.env, ...childEnvironment(options.env, '') });
  let releaseGpu: () => void = () => undefined;
  try {
    if (use) releaseGpu = await (await import('./gpu.js')).useGpu(executorConfig, options, use);
  } catch (error) {
    executorConfig.scratch.close();
    throw error;
  }
  const executors = Array.from(
    { length: Math.min(executorCount, executorConfig.cuda?.setup.mostJobs ?? Infinity) },
    (_, index) => new Executor(executorConfig, index),
  );
  const halt = async () => void (await Promise.all(executors.map((executor) => executor.close())));
  return {
    options,
    target,
    candidates,
    executorConfig,
    executors,
    sanitizer: sanitizer?.name,
    halt,
    close: () => halt().finally(() => (releaseGpu(), executorConfig.scratch.close())),
  };
}
