// Misuses that no trace shows. Each is told by changing the small program, and seeing what becomes of its fault.
import { NULL_PAGES } from '../detectors/signals.js';
import { placesOf, withArgument } from '../program/places.js';
import { callsOf, type Misuse } from '../program/program.js';
import { numberValue, type Value } from '../program/value.js';
import { contentsOf, rewriteSteps } from '../program/walk.js';
import { omit } from '../support/omit.js';
import type { Bench } from './bench.js';
import type { Isolated } from './isolate.js';

const AMPLE_BYTES = 0x10000;
/** Fits an int32, and lies above Node's own heap. */
const UNMAPPED = 0x6a5a0000n;
const MOST_NUMBERS = 4;

const isEmptyBuffer = (value: Value) =>
  value.kind === 'bytes' && (value.length === 0 || value.backing === 'detached');

const isNear = (address: bigint, base: bigint) => address >= base && address < base + NULL_PAGES;

async function needsEmptyBuffer({ program, failure }: Isolated, bench: Bench): Promise<boolean> {
  if (!contentsOf(program.steps).values.some(isEmptyBuffer)) return false;
  const value = (old: Value): Value =>
    old.kind === 'bytes' && isEmptyBuffer(old) ? { ...omit(old, 'backing'), length: AMPLE_BYTES } : old;
  const again = await bench.attempt({ ...program, steps: rewriteSteps(program.steps, { value }) });
  // Another null pointer may only have been met later: then it is the object that is unready.
  const isNull =
    again?.diagnosis.kind === 'segfault' && (again.death.record?.address ?? NULL_PAGES) < NULL_PAGES;
  return again?.diagnosis.site !== failure.diagnosis.site && !isNull;
}

function mayBeAddress(value: Value, address: bigint): boolean {
  if (value.kind !== 'number' && value.kind !== 'bigint') return value.kind === 'ref';
  const number = Math.trunc(Number(value.value));
  const whole = value.kind === 'bigint' ? BigInt(value.value) : Number.isFinite(number) ? BigInt(number) : 0n;
  return [32, 64].some((bits) => isNear(address, BigInt.asUintN(bits, whole)));
}

async function followsNumber({ program }: Isolated, address: bigint, bench: Bench): Promise<boolean> {
  const last = callsOf(program).at(-1);
  if (!last) return false;
  const suspects = placesOf(last.args).filter(({ value }) => mayBeAddress(value, address));
  for (const { path, value } of suspects.slice(0, MOST_NUMBERS)) {
    const marked: Value =
      value.kind === 'bigint' ? { kind: 'bigint', value: String(UNMAPPED) } : numberValue(Number(UNMAPPED));
    const record = (await bench.attempt(withArgument(program, path, marked)))?.death.record;
    if (record?.signal === 'SIGSEGV' && isNear(record.address, UNMAPPED)) return true;
  }
  return false;
}

export async function misuseByTrial(small: Isolated, bench: Bench): Promise<Misuse | undefined> {
  const { diagnosis, death } = small.failure;
  const address = death.record?.address;
  if (diagnosis.kind !== 'segfault' || address === undefined || small.program.ending) return undefined;
  if (address < NULL_PAGES && (await needsEmptyBuffer(small, bench))) return 'empty buffer';
  // An offset into a buffer that is null moves the fault just as an address would.
  const hasNullBase = contentsOf(small.program.steps).values.some(isEmptyBuffer);
  return !hasNullBase && (await followsNumber(small, address, bench)) ? 'raw address' : undefined;
}
