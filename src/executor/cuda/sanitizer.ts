import { dirname, join } from 'node:path';
import type { Options } from '../../config/options.js';
import type { Policy } from '../../protocol/policy.js';
import type { Gpu } from './gpu.js';
import type { CudaSetup } from './setup.js';

export type SanitizerTool = NonNullable<Options['cudaSanitizer']>;

export interface SanitizerSetup extends CudaSetup {
  /** The tool and its options, to be put before the child's command. */
  prefix: string[];
  /** The XML for `readDeviceReport`. The tool writes it as it exits, so stop the child and not the tool. */
  report: string;
  /** The same for people. */
  log: string;
}

const TOOL_FLAGS: Record<SanitizerTool, string[]> = {
  // Without padding, an overrun lands in the next block. A failed call may be a sound answer to a bad argument.
  memcheck: ['--padding', '512', '--report-api-errors', 'no'],
  racecheck: ['--racecheck-report', 'analysis'],
  // Copying a block that was never written is the caller's choice.
  initcheck: ['--check-api-memory-access', 'no'],
};

const FLAGS = [
  ...['--require-cuda-init', 'no', '--check-exit-code', 'no', '--strip-paths', 'no'],
  ...['--print-level', 'error', '--print-limit', '4'],
];

/**
 * The setup for one fresh Node under compute-sanitizer, if that is installed. The tool itself stays outside
 * the sandbox, and writes into `folder`, which the child needs no right to.
 */
export function sanitizerSetup(
  setup: CudaSetup,
  { sanitizer }: Gpu,
  tool: SanitizerTool,
  folder: string,
): SanitizerSetup | undefined {
  if (!sanitizer || !setup.settings.gpu) return undefined;
  const [report, log] = [join(folder, 'compute-sanitizer.xml'), join(folder, 'compute-sanitizer.log')];
  // The tool reads % in a file's name as the start of a variable.
  const files = ['--log-file', log, '--xml', '--save', report].map((word) => word.replaceAll('%', '%%'));
  const open = (policy: Policy): Policy => ({ ...policy, read: [...policy.read, dirname(sanitizer)] });
  return {
    ...setup,
    widen: (policy) => open(setup.widen(policy)),
    // The driver serves one tool at a time.
    settings: { ...setup.settings, cupti: undefined, sanitizerLog: log },
    prefix: [sanitizer, '--tool', tool, ...TOOL_FLAGS[tool], ...FLAGS, ...files],
    report,
    log,
  };
}
