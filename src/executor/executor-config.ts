// What all children of a run have in common, and the command that starts one.
import { fileURLToPath } from 'node:url';
import type { ActiveChecks } from '../detect/checks/check.js';
import type { Options } from '../config/options.js';
import type { SearchTechnique } from '../config/techniques.js';
import type { Coverage } from '../target/coverage/coverage.js';
import type { Gpu } from './cuda/gpu.js';
import type { CudaSetup } from './cuda/setup.js';
import { PRODUCT_ROOT } from '../support/product.js';
import { locateProbe, type ProbeFiles } from './probe/locate.js';
import type { ModuleSet } from '../program/program.js';
import type { ClassPlace, Launch } from '../protocol/jobs.js';
import type { Policy } from '../protocol/policy.js';
import { buildPolicy } from './sandbox/build-policy.js';
import { confinedCommand } from './sandbox/command.js';
import { childEnvironment } from './sandbox/environment.js';
import { requireConfinedAccess } from './sandbox/file-systems.js';
import { Secrets } from './sandbox/secrets.js';
import { requireSandbox, type Sandbox } from './sandbox/support.js';
import { UsageError } from '../support/usage-error.js';
import { hostLibc } from '../target/libc.js';
import { openScratchRoot, type ScratchRoot } from './scratch.js';

export const CHILD = fileURLToPath(new URL('../bundled/child.cjs', import.meta.url));
export const SCRIPT_PRELOAD = fileURLToPath(new URL('../bundled/script-preload.cjs', import.meta.url));

/** A module set, and how to run it. */
export interface LaunchSpec {
  moduleSet: ModuleSet;
  classes: ClassPlace[];
  /** The target survives a fork, so a fork server may load it once for all its children. */
  preload: boolean;
  /** Its children make a CUDA context while they wait for their job. */
  isOnCard?: boolean;
}

export interface ExecutorConfig extends ActiveChecks {
  options: Pick<Options, 'env' | 'allow' | 'memoryBytes'>;
  secrets: Secrets;
  probe?: ProbeFiles;
  sandbox?: Sandbox;
  scratch: ScratchRoot;
  /** All that children will load. */
  targets: string[];
  techniques: SearchTechnique[];
  /** Set once a command has started it. */
  coverage?: Coverage;
  /** What a sanitizer's runtime needs. */
  extras: { env: Record<string, string>; read: string[] };
  /** Set when the target uses CUDA. */
  cuda?: {
    setup: CudaSetup;
    gpu?: Gpu;
    /** Only the first executor searches on the card, and the others do all the rest. */
    hasHelpers?: boolean;
  };
  /** The policy but for an executor's own scratch folder, once it has been worked out. */
  policy?: Policy;
}

/** With no technique and no check on. */
export function openExecutorConfig(options: Options, targets: string[]): ExecutorConfig {
  const located = options.probe ? locateProbe() : undefined;
  if (located && 'unavailable' in located) {
    if (options.sandbox) {
      throw new UsageError(
        `The addon cannot be confined here: ${located.unavailable}. Use a Linux container, or, on a machine ` +
          'that you can throw away, run with --no-probe --no-sandbox.',
      );
    }
    process.stderr.write(`binding-fuzz: using plain child processes: ${located.unavailable}\n`);
  }
  const probe = located && 'addon' in located ? located : undefined;
  const sandbox = probe && options.sandbox ? requireSandbox(probe) : undefined;
  if (probe && sandbox)
    for (const path of [...targets.slice(0, 1), PRODUCT_ROOT]) requireConfinedAccess(probe, path);
  return {
    options,
    secrets: new Secrets(options.env),
    probe,
    sandbox,
    scratch: openScratchRoot(options.jobs),
    targets,
    techniques: [],
    host: { probe: probe !== undefined, glibc: hostLibc() === 'glibc' },
    checks: [],
    extras: { env: {}, read: [] },
  };
}

/** For a fork server that does not preload, `later` leaves confining to each of its children. */
export function commandFor(
  config: ExecutorConfig,
  folders: { scratch: string; scripts: string },
  nodeArgs: string[],
  later: boolean,
  cuda: CudaSetup | undefined,
): { file: string; args: string[]; env: Record<string, string>; confinement: Launch['confinement'] } {
  const { options, probe, extras } = config;
  // The sandbox refuses io_uring, and a ring does not survive a fork.
  const env = {
    UV_USE_IO_URING: '0',
    ...extras.env,
    ...childEnvironment(options.env, folders.scratch),
    ...cuda?.env,
  };
  if (!config.sandbox || !probe) return { file: process.execPath, args: nodeArgs, env, confinement: 'none' };
  config.policy ??= buildPolicy({
    targets: [...config.targets, probe.addon],
    scratch: [],
    read: [...options.allow.read, ...extras.read],
    write: options.allow.write,
    env,
  });
  const plain: Policy = {
    ...config.policy,
    read: [...config.policy.read, folders.scripts],
    write: [...config.policy.write, folders.scratch],
  };
  const policy = cuda?.widen(plain) ?? plain;
  if (later) return { file: process.execPath, args: nodeArgs, env, confinement: policy };
  return { ...confinedCommand(probe, policy, nodeArgs), env, confinement: 'launcher' };
}
