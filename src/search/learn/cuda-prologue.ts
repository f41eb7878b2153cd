// A binding of the driver API needs `cuInit` and a current context before anything else works.
// Those outlast the program that made them, so a process gets them once, and so does each finding's script.
import { withPrologue } from '../../mutate/slice.js';
import type { Step } from '../../program/program.js';
import { neededFor, usedIds } from '../../program/walk.js';
import type { CudaEvent } from '../../protocol/trace.js';
import { hasSucceeded, type Example } from './cuda-calls.js';
import { isConnector } from '../../target/entry-roles.js';

/** The primary context is there already, while a new one takes as long as thousands of calls. */
const NEW_CONTEXT_COST = 100;

/** These make the primary context current, and leave nothing else behind. */
const STARTS_RUNTIME = ['cudaSetDevice', 'cudaDeviceSynchronize', 'cudaMemGetInfo'];

interface Way {
  steps: Step[];
  cost: number;
}

const cheaper = (known: Way | undefined, other: Way) => (known && known.cost <= other.cost ? known : other);

export class CudaPrologue {
  private initialises: Way | undefined;
  private makesCurrent: Way | undefined;
  /** The runtime starts itself, but a binding that mixes both may count on that for its calls of the driver. */
  private startsRuntime: Way | undefined;
  private usesDriver = false;
  /** The entries that make a new context. */
  private readonly makers = new Set<string>();

  note(events: CudaEvent[], { steps: before, call }: Example): void {
    this.usesDriver ||= events.some((event) => event.place && /^cu(?!da)/.test(event.call));
    if (!hasSucceeded(events) || call.self) return;
    const has = (...names: string[]) => events.some((event) => names.includes(event.call));
    if (has('cuCtxCreate')) this.makers.add(call.entry);
    const steps = neededFor([...before, { ...call, caught: undefined }]);
    const isDear = steps.some((step) => step.op === 'call' && this.makers.has(step.entry));
    const way = { steps, cost: steps.length + (isDear ? NEW_CONTEXT_COST : 0) };
    if (has(...STARTS_RUNTIME))
      this.startsRuntime = cheaper(this.startsRuntime, {
        steps,
        cost: way.cost - Number(isConnector(call.entry)),
      });
    if (has('cuInit')) this.initialises = cheaper(this.initialises, way);
    // Making null current succeeds too.
    const hasContext = usedIds([call]).size > 0 || has('cuDevicePrimaryCtxRetain');
    const isCurrent = has('cuCtxCreate') || (hasContext && has('cuCtxSetCurrent', 'cuCtxPushCurrent'));
    if (isCurrent && !has('cuCtxPopCurrent', 'cuCtxDestroy'))
      this.makesCurrent = cheaper(this.makesCurrent, way);
  }

  get steps(): Step[] | undefined {
    const ways = [
      ...new Set([this.initialises, this.makesCurrent ?? (this.usesDriver ? this.startsRuntime : undefined)]),
    ].filter((way) => way !== undefined);
    return ways.reduce<Step[] | undefined>((before, way) => withPrologue(before, way).steps, undefined);
  }
}
