import os from 'node:os';
import { dirname } from 'node:path';
import { usableCores } from '../config/cores.js';
import { decoderFailure } from '../target/coverage/x64/decode.js';
import { findGpu, type Gpu, type NoGpu } from '../executor/cuda/gpu.js';
import { lackOfRoom } from '../executor/process-limits.js';
import { openScratchRoot } from '../executor/scratch.js';
import { locateProbe } from '../executor/probe/locate.js';
import { sandboxSupport } from '../executor/sandbox/support.js';
import { hostLibc } from '../target/libc.js';
import { findProgram, findTools } from '../report/symbolize/tools.js';

export interface Prerequisite {
  name: string;
  ok: boolean;
  /** A run with the default options needs it. */
  required: boolean;
  /** What was found, or what is wrong. */
  detail: string;
  /** Set when it is not ok. */
  fix?: string;
}

type Probe = ReturnType<typeof locateProbe>;
type Result = Pick<Prerequisite, 'ok' | 'detail'>;

interface Row extends Pick<Prerequisite, 'name' | 'required'> {
  run(probe: Probe, gpu: Gpu | NoGpu): Result | Promise<Result>;
  fix: string;
}

const UNCONFINED = 'on a machine that you can throw away, run with';

function toolkitPart(gpu: Gpu | NoGpu, part: 'cupti' | 'sanitizer', loss: string): Result {
  if ('unavailable' in gpu) return { ok: false, detail: 'it needs the CUDA driver' };
  return { ok: gpu[part] !== undefined, detail: gpu[part] ?? `none, so ${loss}` };
}

const PREREQUISITES: Row[] = [
  {
    name: 'Node',
    required: true,
    run() {
      const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
      // These can `require` an ES module.
      const ok = major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19);
      return { ok, detail: process.version };
    },
    fix: 'Install Node 20.19, 22.12 or later.',
  },
  {
    name: 'platform',
    required: true,
    run: () => ({
      ok: process.platform === 'linux' && ['x64', 'arm64'].includes(process.arch),
      detail: [os.type(), os.release(), process.arch, hostLibc() ?? ''].join(' '),
    }),
    fix: `Use a Linux container on x64 or arm64. Or, ${UNCONFINED} --no-probe --no-sandbox.`,
  },
  {
    name: 'probe',
    required: true,
    run: (probe) =>
      'unavailable' in probe ? { ok: false, detail: probe.unavailable } : { ok: true, detail: probe.addon },
    fix: `On Linux, install python3, make and a C++17 compiler to build it. Or, ${UNCONFINED} --no-probe --no-sandbox.`,
  },
  {
    name: 'sandbox',
    required: true,
    run(probe) {
      if ('unavailable' in probe) return { ok: false, detail: 'it needs the probe' };
      const support = sandboxSupport(probe);
      const detail = support.available ? `Landlock ABI ${support.landlockAbi} and seccomp` : support.reason;
      return { ok: support.available, detail };
    },
    fix: `Use Linux 5.13 or later with Landlock enabled, and allowed by the container's seccomp profile. Or, ${UNCONFINED} --no-sandbox.`,
  },
  {
    name: 'temp folder',
    required: true,
    run() {
      try {
        const root = openScratchRoot(usableCores());
        root.close();
        return { ok: true, detail: dirname(root.path) };
      } catch (error) {
        return { ok: false, detail: (error as Error).message };
      }
    },
    fix: 'Set TMPDIR to a folder that this user can write to, and that has room.',
  },
  {
    name: 'processes',
    required: true,
    run() {
      const lack = lackOfRoom(1);
      return { ok: !lack, detail: lack ?? 'no limit is in the way' };
    },
    fix: 'Raise that limit.',
  },
  {
    name: 'coverage',
    required: false,
    run() {
      const failure = decoderFailure();
      return { ok: !failure, detail: failure ?? 'available' };
    },
    fix: 'Lift the limit on address space. Without coverage a run finds fewer deep faults.',
  },
  {
    name: 'symbolizer',
    required: false,
    run() {
      const { symbolizer } = findTools();
      return { ok: symbolizer !== undefined, detail: symbolizer ?? 'none, so stacks have no files or lines' };
    },
    fix: 'Install llvm (for llvm-symbolizer) or binutils (for addr2line).',
  },
  {
    name: 'compiler',
    required: false,
    run() {
      const tools = [['c++', 'g++', 'clang++'], ['make'], ['python3']];
      const missing = tools.filter((names) => !findProgram(names)).map(([name]) => name);
      const detail = missing.length > 0 ? `no ${missing.join(', ')}` : 'c++, make and python3';
      return { ok: missing.length === 0, detail };
    },
    fix: 'Install them if the prebuilt probe does not load. Nothing else needs them.',
  },
  {
    name: 'CUDA driver',
    required: false,
    run: (_probe, gpu) =>
      'unavailable' in gpu
        ? { ok: false, detail: gpu.unavailable }
        : { ok: true, detail: `${gpu.driver} on ${gpu.name}` },
    fix: 'Only CUDA addons need it. Install the NVIDIA driver; start a container with --gpus all.',
  },
  {
    name: 'CUPTI',
    required: false,
    run: (_probe, gpu) =>
      toolkitPart(gpu, 'cupti', 'only faults of kernels are seen, and --gpu-memory does not hold'),
    fix: 'For CUDA addons, install a CUDA toolkit that is no newer than the driver, or set CUDA_HOME.',
  },
  {
    name: 'compute-sanitizer',
    required: false,
    run: (_probe, gpu) => toolkitPart(gpu, 'sanitizer', 'faults of kernels have no files or lines'),
    fix: "For CUDA addons, put the toolkit's compute-sanitizer on the PATH, or set CUDA_HOME.",
  },
];

/** What works on this machine. Like a run, it builds the probe where no prebuilt one loads. */
export async function doctor(): Promise<Prerequisite[]> {
  const probe = locateProbe();
  const gpu =
    'unavailable' in probe ? { unavailable: 'it needs the probe' } : await findGpu({ env: [] }, probe);
  return Promise.all(
    PREREQUISITES.map(async (row) => {
      const outcome = await row.run(probe, gpu);
      return { name: row.name, required: row.required, ...outcome, ...(!outcome.ok && { fix: row.fix }) };
    }),
  );
}
