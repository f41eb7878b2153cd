// Misuses that no trace shows. Each is told by changing the small program, and seeing what becomes of its fault.
import { NULL_PAGES } from '../crash/recognisers/signals.js';
import { functionOf } from '../crash/wild-access.js';
import { placesOf, withArgument } from '../program/places.js';
import { callsOf, type Misuse } from '../program/program.js';
import { coercedValue, numberValue, UNDEFINED, type Value } from '../program/value.js';
import { contentsOf, rewriteSteps } from '../program/walk.js';
import type { FailingProgram } from '../protocol/crash.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { omit } from '../support/omit.js';
import { attempt } from './attempt.js';
import type { TriageView } from './view.js';

const AMPLE_BYTES = 0x10000;
/** Fits an int32, and lies above Node's own heap. */
const UNMAPPED = 0x6a5a0000n;
const MOST_NUMBERS = 4;

const isEmptyBuffer = (value: Value) =>
  value.kind === 'bytes' && (value.length === 0 || value.backing === 'detached');

const isNear = (address: bigint, base: bigint) => address >= base && address < base + NULL_PAGES;

async function needsEmptyBuffer(
  { program, outcome }: FailingProgram,
  reproducer: Reproducer,
): Promise<boolean> {
  if (!contentsOf(program.steps).values.some(isEmptyBuffer)) return false;
  const value = (old: Value): Value =>
    old.kind === 'bytes' && isEmptyBuffer(old) ? { ...omit(old, 'backing'), length: AMPLE_BYTES } : old;
  const again = await attempt(reproducer, { ...program, steps: rewriteSteps(program.steps, { value }) });
  // Another null pointer may only have been met later: then it is the object that is unready.
  const isNull =
    again?.diagnosis.kind === 'segfault' && (again.exit.record?.address ?? NULL_PAGES) < NULL_PAGES;
  return again?.diagnosis.site !== outcome.diagnosis.site && !isNull;
}

/** What C code gets that reads the value as an integer, converting it if it must. */
function asInteger(value: Value | undefined): bigint {
  if (value?.kind === 'bigint') return BigInt(value.value);
  if (value?.kind === 'object') return asInteger(coercedValue(value));
  if (value?.kind === 'proxy') return asInteger(value.target);
  if (value?.kind === 'array') return value.items.length === 1 ? asInteger(value.items[0]) : 0n;
  const number = value && 'value' in value ? Math.trunc(Number(value.value)) : 0;
  return Number.isFinite(number) ? BigInt(number) : 0n;
}

const mayBeAddress = (value: Value, address: bigint) =>
  value.kind === 'ref' || [32, 64].some((bits) => isNear(address, BigInt.asUintN(bits, asInteger(value))));

const isNumeric = ({ kind }: Value) => kind === 'number' || kind === 'bigint';

async function followsNumber(
  { program, outcome }: FailingProgram,
  address: bigint,
  reproducer: Reproducer,
  view: TriageView,
): Promise<boolean> {
  const last = callsOf(program).at(-1);
  if (!last) return false;
  const { isTarget } = view;
  // An argument that is left out reads as zero.
  const candidates = placesOf([...last.args, UNDEFINED])
    .filter(({ value }) => mayBeAddress(value, address))
    .sort((one, other) => Number(isNumeric(other.value)) - Number(isNumeric(one.value)));
  for (const { path, value } of candidates.slice(0, MOST_NUMBERS)) {
    const marked: Value =
      value.kind === 'bigint' ? { kind: 'bigint', value: String(UNMAPPED) } : numberValue(Number(UNMAPPED));
    const exit = (await attempt(reproducer, withArgument(program, path, marked)))?.exit;
    if (exit?.record?.signal !== 'SIGSEGV' || !isNear(exit.record.address, UNMAPPED)) continue;
    // An address that is optional may strike before another fault does.
    if (isNumeric(value) || functionOf(exit, isTarget) === functionOf(outcome.exit, isTarget)) return true;
  }
  return false;
}

export async function misuseByTrial(
  small: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
): Promise<Misuse | undefined> {
  const { diagnosis, exit } = small.outcome;
  const address = exit.record?.address;
  if (diagnosis.kind !== 'segfault' || address === undefined || small.program.ending) return undefined;
  if (address < NULL_PAGES && (await needsEmptyBuffer(small, reproducer))) return 'empty buffer';
  // An offset into a buffer that is null moves the fault just as an address would.
  const hasNullBase = contentsOf(small.program.steps).values.some(isEmptyBuffer);
  return !hasNullBase && (await followsNumber(small, address, reproducer, view)) ? 'raw address' : undefined;
}
