import { frameName, type CrashLog, type Recogniser } from '../../crash/crash-log.js';
import type { Diagnosis } from '../../../protocol/diagnosis.js';
import type { CrashRecord } from '../../../protocol/exit-info.js';
import { runtimeErrorName } from './runtime-errors.js';

type Facts = Record<string, string | undefined>;
type Finding = Pick<Diagnosis, 'message' | 'site'>;

/** `file:line: function: block: [0,0,0], thread: [0,0,0] Assertion `x` failed.`, which the driver prints. */
const DEVICE_ASSERTION = /^(.+?):(\d+): .*block: \[.*thread: \[[\d,]+\] (Assertion `.*` failed)/;

/** Reaches past the runtime's own frames and the launch stubs, which may be linked into the addon. */
const PAST_RUNTIME = 8;

function kernelOf({ cudaKernel, cudaTransfer }: Facts): string {
  if (cudaKernel === undefined) return cudaTransfer ?? 'a kernel';
  return /^a (graph|kernel)$/.test(cudaKernel) ? cudaKernel : `kernel ${cudaKernel}`;
}

function blockOf({ cudaBytes, cudaAllocator, cudaAllocatedBy }: Facts): string {
  return `a block of ${cudaBytes} bytes from ${cudaAllocator}${cudaAllocatedBy ? ` in ${cudaAllocatedBy}` : ''}`;
}

function placeOf(record: CrashRecord, stack: string): string {
  return (record.stacks?.[stack] ?? []).slice(0, PAST_RUNTIME).map(frameName).join(' ');
}

/** The host's stack says only who waited for the kernel, so the kernel is the site. */
function inKernel(message: string, facts: Facts): Finding {
  return { message, site: facts.cudaKernel ?? facts.cudaEntry ?? '' };
}

const sticky = (what: string) => (facts: Facts) =>
  inKernel(`${what} in ${kernelOf(facts)} (${facts.cudaError})`, facts);

const FAULTS: Record<string, (facts: Facts, record: CrashRecord, log: CrashLog) => Finding> = {
  'illegal-address': sticky('illegal address'),
  'misaligned-address': sticky('misaligned address'),
  trap: sticky('trap'),
  assertion(facts, _record, { lines }) {
    const [, file, line, text] = lines.map((each) => DEVICE_ASSERTION.exec(each)).find(Boolean) ?? [];
    return text
      ? inKernel(`${text} in ${kernelOf(facts)} (${file}:${line})`, facts)
      : sticky('assertion')(facts);
  },
  overrun: (facts) =>
    inKernel(`write at byte ${facts.cudaOffset} of ${blockOf(facts)}, by ${kernelOf(facts)}`, facts),
  'short-buffer': ({ cudaFunction, cudaAccess, cudaBytes, cudaRoom, cudaEntry }) => ({
    message: `${cudaFunction} was told to ${cudaAccess} ${cudaBytes} bytes where a buffer has ${cudaRoom}`,
    site: `${cudaAccess} ${cudaEntry}`,
  }),
  'ignored-error'({ cudaFunction, cudaStatus, cudaError, cudaEntry }, record) {
    const name = cudaFunction?.startsWith('cuda') ? runtimeErrorName(Number(cudaStatus)) : cudaError;
    return {
      message: `${cudaFunction} failed with ${cudaStatus} (${name}), which JavaScript was not told`,
      site: `${cudaFunction} ${placeOf(record, 'failed') || cudaEntry}`,
    };
  },
  leak: (facts, record) => ({
    message: `each of ${facts.cudaRuns} runs left ${blockOf(facts)}`,
    site: placeOf(record, 'allocated') || `${facts.cudaEntry}`,
  }),
  'host-access': (facts, { access = 'access' }, { targetFrames }) => ({
    message: `${access} of device memory by the host${facts.cudaBytes ? `, in ${blockOf(facts)}` : ''}`,
    site: targetFrames.slice(0, 1).map(frameName).join(),
  }),
};

/** Stands only where readSanitizerReport gives nothing. */
const UNEXPLAINED: Diagnosis = {
  kind: 'gpu',
  message: 'compute-sanitizer printed an error',
  site: 'gpu',
  cause: 'gpu',
  excuse: 'its report names no fault of a kernel',
  note: 'gpu',
};

const inCompiler = ({ cudaRunning }: Facts): Diagnosis => ({
  kind: 'gpu',
  message: `the process ended in ${cudaRunning}`,
  site: 'gpu code',
  cause: 'gpu code',
  excuse: "NVIDIA's library failed on the code that JavaScript gave it",
  note: 'loaded-library',
});

/** Knows the verdicts of native/cuda/. It also names the kernel of a hang. */
export const cudaFault: Recogniser = (log) => {
  const { record, limit } = log;
  const facts: Facts = record?.facts ?? {};
  if (limit === 'time' && facts.cudaKernel !== undefined) {
    const message = `${kernelOf(facts)} did not finish within the time limit`;
    const hang = { kind: 'hang', message, site: 'hang', cause: 'hang' };
    return facts.cudaChosen ? { ...hang, excuse: 'JavaScript chose the kernel', note: 'slow' } : hang;
  }
  if (facts.cudaHasCode && !facts.cudaUnchecked && !limit) return inCompiler(facts);
  const fault = facts.cudaFault ?? '';
  if (fault === 'sanitizer') return UNEXPLAINED;
  if (!record || !Object.hasOwn(FAULTS, fault)) return undefined;
  const { message, site } = FAULTS[fault]?.(facts, record, log) ?? { message: '', site: '' };
  const kind = `cuda-${fault}`;
  return { kind, message, site: `${kind} ${site}`, cause: `${kind} ${site}` };
};
