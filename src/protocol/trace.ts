// Reads what native/napi/trace.cc writes.
import type { Path } from '../program/places.js';

export interface TraceEvent {
  /** The Node-API function. */
  call: string;
  /** The value that it was about. Absent when that did not come from the caller. */
  place?: Path | 'this';
  /** A `napi_status`; 0 is success. */
  status: number;
  /** The answer to a yes-or-no question, a `napi_valuetype`, or how many arguments were fetched. For a failed question, the offset of the code that asked. */
  answer: number;
  /** The property that was read or asked for. */
  key: string;
  /** The start of the message that it throws, where it is given as text. */
  thrown?: string;
  /** In a replayed call, for a throw, and a question that failed or gave a pointer: the offsets of its stack in the addon. */
  callers?: number[];
}

const FIRST_PART = 64;
const LINE = /^(napi_\w+) (-?\d+) (\d+) (-?\d+) (.*)$/;
const CALLERS = /^callers -1 0 0 (\d+(?: \d+)*)$/;
const READS_PROPERTY = /^napi_get_(named_property|property|element)$/;

const placeOf = (node: number, parts: Map<number, Path>): TraceEvent['place'] =>
  node === 0 ? 'this' : node > 0 && node < FIRST_PART ? [node - 1] : parts.get(node);

/** `parts` is filled with the place of each property that was read. */
export function decodeTrace(text: string, parts = new Map<number, Path>()): TraceEvent[] {
  return text.split('\n').flatMap((line, at, lines) => {
    const [, call, nodeText, status, answer, key = ''] = LINE.exec(line) ?? [];
    if (!call) return [];
    const callers = CALLERS.exec(lines[at + 1] ?? '')?.[1]!
      .split(' ')
      .map(Number);
    if (call.startsWith('napi_throw'))
      return {
        call,
        place: undefined,
        status: Number(status),
        answer: Number(answer),
        key: '',
        thrown: key,
        ...(callers && { callers }),
      };
    const place = placeOf(Number(nodeText), parts);
    if (READS_PROPERTY.test(call) && Array.isArray(place) && key !== '')
      parts.set(Number(answer), [...place, key]);
    return { call, place, status: Number(status), answer: Number(answer), key, ...(callers && { callers }) };
  });
}

type Question = Omit<TraceEvent, 'place'> & { place: Path };

/** The questions about the arguments. Having refused, a binding often looks at the value again to describe it in the error. */
export function questionsAsked(events: TraceEvent[]): Question[] {
  const refusal = events.findIndex(({ status, place }) => status !== 0 && place !== undefined);
  const failed = String(events[refusal]?.place);
  return events.filter((event, at): event is Question => {
    const { call, place, key } = event;
    const isAfterthought =
      refusal >= 0 && at > refusal && String(place) === failed && !call.startsWith('napi_get_value');
    return Array.isArray(place) && !isAfterthought && key !== 'constructor';
  });
}

/** The last place that the addon asked about. */
export function frontierOf(events: TraceEvent[]): Path | undefined {
  const last = questionsAsked(events).at(-1);
  return last && (last.key === '' ? last.place : [...last.place, last.key]);
}

/** What native/cuda/ writes: that a function was `called`, that it `returned` a status, or the role of an argument in it. */
export interface CudaEvent {
  call: string;
  what: string;
  place?: Path;
  status: number;
}

/** The runtime calls these by itself before a launch. */
const LOADS_OWN_KERNEL = /^cu(Library|Kernel)/;
const CUDA_LINE = /^((?:cu|nvrtc)\w+) (-?\d+) 0 (-?\d+) ([a-z-]+)$/gm;

export function decodeCudaTrace(text: string): CudaEvent[] {
  const all = [...text.matchAll(CUDA_LINE)];
  // The runtime looks the driver over before its own first call is reported.
  const first = all.findIndex(([, call]) => call!.startsWith('cuda'));
  const isStart =
    first > 0 && all.slice(0, first).some(([, call]) => /^cu(GetProcAddress|DeviceGetUuid)$/.test(call!));
  const launches = all.some(([, call]) => call!.startsWith('cudaLaunch'));
  const lines = all
    .slice(isStart ? first : 0)
    .filter(([, call]) => !(launches && LOADS_OWN_KERNEL.test(call!)));
  const parts = new Map<number, Path>();
  if (lines.length > 0) decodeTrace(text, parts);
  return lines.map(([, call = '', node, status, what = '']) => {
    const place = placeOf(Number(node), parts);
    return { call, what, status: Number(status), ...(Array.isArray(place) && { place }) };
  });
}

/** The questions of a trace, without their answers. A new one means that the call got further. */
export function questionsIn(text: string): string[] {
  return [
    ...decodeTrace(text).map(
      ({ call, place, key, status }) => `${call} ${String(place)} ${key} ${status === 0}`,
    ),
    ...decodeCudaTrace(text).map(
      ({ call, place, what, status }) => `${call} ${String(place)} ${what} ${status}`,
    ),
  ];
}
