import type { Watch } from '../../program/program.js';
import { VIEW_WIDTHS } from '../../program/value.js';
import type { CrashRecord, Diagnosis } from '../../protocol/exit-info.js';
import { faultAt, type Recogniser, type CrashLog } from '../../crash/crash-log.js';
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
  if (facts['detector'] === 'heap') return { name: `a heap block of ${bytesText(size)}`, size, offset };
  const view = `${Object.keys(VIEW_WIDTHS)[Number(facts['view'])] ?? 'buffer'} of ${bytesText(size)}`;
  return { name: argument >= 0 ? `argument ${argument} (${view})` : `an argument (${view})`, size, offset };
}

function beside({ name, size, offset }: Block): string {
  return offset < 0 ? `${bytesText(-offset)} before ${name}` : `${bytesText(offset - size + 1)} past ${name}`;
}

const VERBS = { read: 'read', write: 'wrote', execute: 'ran' };
const verbOf = ({ record }: CrashLog) => (record?.access ? VERBS[record.access] : 'touched');
const overrunKind = ({ record }: CrashLog) =>
  record?.facts?.['detector'] === 'heap' ? 'heap-overrun' : 'buffer-overrun';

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

function guardFacts(record: CrashRecord | undefined): Record<string, string> | undefined {
  return ['arguments', 'heap'].includes(record?.facts?.['detector'] ?? '') ? record?.facts : undefined;
}

export const guards: Recogniser = (log) => {
  const facts = guardFacts(log.record);
  const fault = facts?.['fault'] ?? '';
  return facts && Object.hasOwn(FAULTS, fault) ? FAULTS[fault]!(blockOf(facts), log) : undefined;
};

/**
 * A damaged canary names no instruction. Gives the watch under which a guard page lies where the canary did.
 * If that run ends in the same kind of fault, it is the better evidence.
 */
export function sharperWatch(watch: Watch, record: CrashRecord): Watch | undefined {
  const facts = guardFacts(record);
  if (facts?.['fault'] !== 'canary') return undefined;
  const { offset, size } = blockOf(facts);
  const guarded = facts['detector'] === 'heap' ? 'heap' : 'bytes';
  return offset < 0 ? { ...watch, [guarded]: 'before' } : { ...watch, [guarded]: 'after', exact: size };
}
