// What every command that runs the addon starts from: its options, its target, and children to run it in.
import { isCudaRun, type Capabilities } from '../detect/checks/check.js';
import { chooseChecks } from '../detect/checks/registry.js';
import type { Options } from '../config/options.js';
import { CONDITIONS, SEARCH_TECHNIQUES, type SearchTechnique, type Technique } from '../config/techniques.js';
import { librariesOf } from '../target/coverage/own-libraries.js';
import { usesCuda } from './cuda/uses-cuda.js';
import { childEnvironment } from './sandbox/environment.js';
import { findBinaries, resolveTarget } from '../target/resolve.js';
import { sanitizerOf } from '../target/sanitizer.js';
import type { Target } from '../target/target.js';
import { BinaryWatch } from '../target/unchanged.js';
import { openExecutorConfig, type ExecutorConfig } from './executor-config.js';
import { Executor } from './executor.js';
import { requireRoomForChildren } from './process-limits.js';

export interface Session {
  options: Options;
  target: Target;
  /** The binaries that the target could load, as far as the disk tells. */
  candidates: string[];
  binaryWatch: BinaryWatch;
  executorConfig: ExecutorConfig;
  executors: Executor[];
  /** Ends every child, and makes every job that is under way throw `ExecutorClosed`. */
  halt(): Promise<void>;
  close(): Promise<void>;
}

function chooseTechniques(without: Technique[], host: Capabilities): SearchTechnique[] {
  // A static CUDA runtime would be taken for the addon's own code.
  const canRun = {
    signatures: host.probe,
    coverage: host.probe && !isCudaRun(host) && host.sanitizer !== 'tsan',
    usage: host.probe,
    formats: true,
    workers: true,
    collection: true,
    // A card may be shared, and these would multiply what is asked of it.
    overlap: !isCudaRun(host),
    size: !isCudaRun(host),
  };
  return [...SEARCH_TECHNIQUES, ...CONDITIONS].filter((name) => canRun[name] && !without.includes(name));
}

export async function openSession(
  options: Options,
  executorCount: number,
  alsoLoads: string[] = [],
  wantsHelpers = false,
): Promise<Session> {
  const target = resolveTarget(options.target, { cwd: process.cwd(), types: options.types });
  const candidates = findBinaries(target);
  const binaryWatch = new BinaryWatch();
  binaryWatch.add(candidates);
  requireRoomForChildren(executorCount);
  const sanitizer = sanitizerOf(candidates.flatMap((addon) => [addon, ...librariesOf(addon, candidates)]));
  const loads = [target.path, ...candidates, ...(options.config ? [options.config.file] : []), ...alsoLoads];
  const executorConfig = openExecutorConfig(options, loads);
  if (sanitizer) {
    Object.assign(executorConfig.extras.env, sanitizer.env, { LD_PRELOAD: sanitizer.preload.join(':') });
    executorConfig.extras.read.push(...sanitizer.read);
    executorConfig.host.sanitizer = sanitizer.name;
  }
  const use =
    usesCuda(candidates, { ...process.env, ...childEnvironment(options.env, '') }) ??
    (options.requireGpu || options.cudaSanitizer ? 'dlopen' : undefined);
  let releaseGpu: () => void = () => undefined;
  try {
    if (use) releaseGpu = await (await import('./gpu.js')).useGpu(executorConfig, options, use);
  } catch (error) {
    executorConfig.scratch.close();
    throw error;
  }
  const { host } = executorConfig;
  Object.assign(executorConfig, chooseChecks(options.without, host));
  executorConfig.techniques = chooseTechniques(options.without, host);
  const { cuda } = executorConfig;
  const helpers = cuda?.gpu && wantsHelpers ? Math.min(executorCount - 1, cuda.setup.mostHelpers) : 0;
  if (cuda) cuda.hasHelpers = helpers > 0;
  const executors = Array.from(
    { length: cuda?.gpu ? 1 + helpers : executorCount },
    (_, index) => new Executor(executorConfig, index),
  );
  const halt = async () => void (await Promise.all(executors.map((executor) => executor.close())));
  return {
    options,
    target,
    candidates,
    binaryWatch,
    executorConfig,
    executors,
    halt,
    close: () => halt().finally(() => (releaseGpu(), executorConfig.scratch.close())),
  };
}
