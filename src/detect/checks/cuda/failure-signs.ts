import { types } from 'node:util';
import { contents } from './contents.js';

export interface CallResult {
  threw: boolean;
  result: unknown;
  /** As the call left them. */
  args?: unknown[];
}

const FAILURE_WORDS = /err|fail|invalid|illegal|cuda|too many|exceed|unknown|not /i;
const STATUS_KEYS = /^(status|code|err|rc$|ret|result$|ok$|success)/i;

function isNumeric(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

function signalsFailure(value: unknown): boolean {
  if (typeof value === 'string') return FAILURE_WORDS.test(value);
  return value === false || value === null || types.isNativeError(value);
}

/** A binding may have codes of its own, so any number where a status would stand counts, but zero. */
function isCode(value: unknown): boolean {
  return isNumeric(value) && value != 0 && (Number.isNaN(value) || Number.isInteger(Number(value)));
}

function hasCode(value: unknown): boolean {
  if (typeof value !== 'object' || value === null || types.isProxy(value) || types.isTypedArray(value))
    return false;
  const keys = Array.isArray(value) ? ['0'] : Object.keys(value).filter((key) => STATUS_KEYS.test(key));
  return keys.some((key) => isCode(Object.getOwnPropertyDescriptor(value, key)?.value));
}

/** Whether the caller could have learnt from this outcome that CUDA failed. In doubt, it could. */
export function showsFailure({ threw, result, args = [] }: CallResult, statuses: number[]): boolean {
  if (threw || isCode(result)) return true;
  const isStatus = (value: unknown) => isNumeric(value) && statuses.includes(Math.abs(Number(value)));
  const inResult = [...contents(result)];
  // A Buffer that goes in is data. A status comes out in an array or an object.
  const holders = args.filter((arg) => typeof arg === 'object' && !types.isUint8Array(arg));
  return (
    inResult.some((value) => isStatus(value) || signalsFailure(value) || hasCode(value)) ||
    holders.some((arg) => [...contents(arg)].some(isStatus))
  );
}
