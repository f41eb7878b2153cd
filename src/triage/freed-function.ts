// An older Node frees a thread-safe function with its environment, while other threads may rightly hold it.
import { isNode } from '../detect/crash/node-frames.js';
import { sameFault } from '../detect/crash/same-fault.js';
import type { RawFrame } from '../protocol/exit-info.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { readSymbolTable } from '../report/symbolize/symbols.js';
import { omit } from '../support/omit.js';
import { readElf } from '../target/elf.js';
import { asScript, inFork } from './attempt.js';
import type { Fault } from './verdict.js';

/** What Node-API lets any thread call for as long as it holds the function. */
const FROM_ANY_THREAD = /^napi_(call|acquire|release)_threadsafe_function$/;

export const FREED_FUNCTION =
  'This Node frees a thread-safe function with its environment while other threads hold it. Node 24.13.1 and 25.4 do not.';

export function freesHeldFunctions(version = process.versions.node): boolean {
  const isBefore = (other: string) => version.localeCompare(other, 'en', { numeric: true }) < 0;
  return isBefore('24.13.1') || (!isBefore('25') && isBefore('25.4'));
}

function isInFunction(frames: RawFrame[]): boolean {
  const inNode = frames.filter(isNode);
  const path = inNode[0]?.module;
  if (!path) return false;
  const nameAt = readSymbolTable(path, readElf(path)?.sections ?? [], true);
  return inNode.some(({ offset }) => FROM_ANY_THREAD.test(nameAt(offset) ?? ''));
}

/** A function that the addon let go of too early fails without an ending too, and one that is null fails a check. */
export async function isOfFreedFunction(
  { program, outcome }: Fault,
  reproducer: Reproducer,
): Promise<boolean> {
  const { record } = outcome.exit;
  if (!program.ending || !record || record.facts?.native || outcome.diagnosis.kind === 'assertion')
    return false;
  if (!freesHeldFunctions() || !isInFunction(record.frames)) return false;
  const unended = omit(omit(program, 'workers'), 'ending');
  // A script waits for the addon's threads, but ends its environment as a fork never does.
  const control = program.ending === 'worker' ? asScript(reproducer, unended) : inFork(reproducer, [unended]);
  return !sameFault('process', outcome, await control);
}
