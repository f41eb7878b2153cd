import { faultAt, type CrashLog, type Recogniser } from '../../crash/crash-log.js';
import type { Watch } from '../../../program/program.js';
import { VIEW_WIDTHS } from '../../../program/value.js';
import type { Diagnosis } from '../../../protocol/diagnosis.js';
import type { CrashRecord } from '../../../protocol/exit-info.js';
import { bytesText, faultOfBlock } from './block-faults.js';

interface Block {
  name: string;
  size: number;
  /** Of the fault, from the block's first byte. */
  offset: number;
}

function blockOf(facts: Record<string, string>): Block {
  const [size, offset, argument] = [
    Number(facts['size']),
    Number(facts['offset']),
    Number(facts['argument']),
  ];
  if (facts['detector'] === 'guarded-heap')
    return { name: `a heap block of ${bytesText(size)}`, size, offset };
  const view = `${Object.keys(VIEW_WIDTHS)[Number(facts['view'])] ?? 'buffer'} of ${bytesText(size)}`;
  return { name: argument >= 0 ? `argument ${argument} (${view})` : `an argument (${view})`, size, offset };
}

function beside({ name, size, offset }: Block): string {
  return offset < 0 ? `${bytesText(-offset)} before ${name}` : `${bytesText(offset - size + 1)} past ${name}`;
}

const VERBS = { read: 'read', write: 'wrote', execute: 'ran' };
const verbOf = ({ record }: CrashLog) => (record?.access ? VERBS[record.access] : 'touched');
const overrunKind = ({ record }: CrashLog) =>
  record?.facts?.['detector'] === 'guarded-heap' ? 'heap-overrun' : 'buffer-overrun';

/** Where the target is not on the stack, Node or a finalizer's tail call met the block, and the block tells more. */
function atInstruction(kind: string, message: string, log: CrashLog): Diagnosis {
  return log.targetFrames.length > 0 ? faultAt(kind, message, log) : faultOfBlock(kind, message, log);
}

function stale(ending: string) {
  return (block: Block, log: CrashLog) =>
    atInstruction(
      'use-after-free',
      `${verbOf(log)} byte ${block.offset} of ${block.name} after ${ending}`,
      log,
    );
}

const FAULTS: Record<string, (block: Block, log: CrashLog) => Diagnosis> = {
  overrun: (block, log) => atInstruction(overrunKind(log), `${verbOf(log)} ${beside(block)}`, log),
  // The stack is that of whoever noticed, not of the writer.
  canary: (block, log) => faultOfBlock(overrunKind(log), `wrote ${beside(block)}`, log),
  freed: stale('it was freed'),
  detached: stale('it was detached'),
  collected: stale('it was collected'),
  'double-free': (block, log) => atInstruction('double-free', `freed ${block.name} twice`, log),
  'invalid-free': (block, log) =>
    atInstruction(
      'invalid-free',
      Number.isNaN(block.size)
        ? 'freed an address that was never allocated'
        : `freed a pointer to byte ${block.offset} of ${block.name}`,
      log,
    ),
};

const GUARDS = ['guarded-arguments', 'guarded-heap'];

/** Knows the verdicts of one of the guards. */
export const guardFault =
  (guard: string): Recogniser =>
  (log) => {
    const facts = log.record?.facts;
    const fault = facts?.['fault'] ?? '';
    const isKnown = facts?.['detector'] === guard && Object.hasOwn(FAULTS, fault);
    return isKnown ? FAULTS[fault]!(blockOf(facts), log) : undefined;
  };

/**
 * A damaged canary names no instruction. Gives the watch under which a guard page lies where the canary did.
 * If that run ends in the same kind of fault, it is the better evidence.
 */
export function sharperWatch(watch: Watch, { facts }: CrashRecord): Watch | undefined {
  if (facts?.['fault'] !== 'canary' || !GUARDS.includes(facts['detector'] ?? '')) return undefined;
  const { offset, size } = blockOf(facts);
  const guarded = facts['detector'] === 'guarded-heap' ? 'heap' : 'bytes';
  return offset < 0 ? { ...watch, [guarded]: 'before' } : { ...watch, [guarded]: 'after', exact: size };
}
