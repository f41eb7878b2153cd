// What an entry does with CUDA: which functions it calls, and which of its arguments reach them as what.
import { placesOf, type Path } from '../../program/places.js';
import type { Call, Step } from '../../program/program.js';
import type { CudaEvent } from '../../protocol/trace.js';

export interface Flow {
  path: Path;
  /** One of those in native/cuda/parameters.cc, or `offset`, or `extent` for a number that a kernel gets. */
  role: string;
  /** The first function that was seen to get it. */
  call: string;
}

/** A call with the steps before it. */
export interface Example {
  steps: Step[];
  call: Call;
}

const MOST = { functions: 64, flows: 48 };

/** The addon may read a part of an object that an earlier call made, and a program can name only that object. */
function writtenPart(path: Path, { args }: Call): Path {
  const written = new Set(placesOf(args).map((place) => String(place.path)));
  const depth = path.findLastIndex((_, at) => written.has(String(path.slice(0, at + 1))));
  return path.slice(0, Math.max(depth, 0) + 1) as Path;
}

export class CudaCalls {
  hasReached = false;
  readonly called = new Set<string>();
  readonly succeeded = new Set<string>();
  readonly flows: Flow[] = [];
  /** The shortest call that got furthest. */
  example: Example | undefined;
  private merit = 0;

  /** One of its calls has had nothing but success from CUDA. */
  hasWorked = false;

  note(events: CudaEvent[], example: Example): void {
    if (events.length === 0) return;
    this.hasReached = true;
    for (const { call, what, place, status } of events) {
      if (what === 'called' && this.called.size < MOST.functions) this.called.add(call);
      if (what === 'returned' && status === 0 && this.called.has(call)) this.succeeded.add(call);
      if (place) this.addFlow({ path: writtenPart(place, example.call), role: what, call });
    }
    if (example.call.self) return;
    const isSuccess = hasSucceeded(events);
    const merit =
      1000 * (1 + Number(isSuccess)) +
      20 * new Set(events.map(({ call }) => call)).size -
      example.steps.length;
    if (merit > this.merit) Object.assign(this, { merit, example });
    this.hasWorked ||= isSuccess;
  }

  hasRole(role: string): boolean {
    return this.flows.some((flow) => flow.role === role);
  }

  private addFlow(flow: Flow): void {
    const isKnown = this.flows.some(
      ({ path, role }) => role === flow.role && String(path) === String(flow.path),
    );
    if (!isKnown && this.flows.length < MOST.flows) this.flows.push(flow);
  }
}

/** A call that crashed has not returned. */
export const hasSucceeded = (events: CudaEvent[]): boolean =>
  events.at(-1)?.what === 'returned' &&
  events.every(({ what, status }) => what !== 'returned' || status === 0);
