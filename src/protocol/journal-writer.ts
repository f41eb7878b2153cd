import { readSync, writeSync } from 'node:fs';
import { TURN_WORDS, writeTurn, type Turn } from '../mutate/loop.js';
import type { Probe } from './probe.js';
import { HEAD_WORDS, JOB, JOURNAL_BYTES, JOURNAL_FD, LOG, TRACE, TURNS, WORD } from './journal-layout.js';
import type { Message } from './messages.js';

/** The child's side of the journal. */
export interface JournalWriter {
  words: Uint32Array;
  /** Where the journal is not mapped, makes `words` visible. Must come before anything that can crash. */
  flush: (() => void) | undefined;
  /** False when the log is full. */
  send(message: Message): boolean;
  noteTurn(number: number, turn: Turn): void;
  readOrder(): unknown;
  readTrace(): string;
}

function readAt(position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  readSync(JOURNAL_FD, bytes, 0, length, position);
  return bytes;
}

/** For the first order, which says where the probe is. */
export function readOrderFromFile(): unknown {
  return JSON.parse(readAt(JOB.start, readAt(4 * WORD.jobLength, 4).readUInt32LE()).toString());
}

export function openJournalWriter(probe: Probe | undefined): JournalWriter {
  const memory = probe && Buffer.from(probe.mapJournal(JOURNAL_FD, JOURNAL_BYTES));
  const words = memory ? new Uint32Array(memory.buffer, 0, HEAD_WORDS) : new Uint32Array(HEAD_WORDS);
  const flush = memory ? undefined : () => void writeSync(JOURNAL_FD, words, 0, words.byteLength, 0);
  const turns = memory
    ? new Uint32Array(memory.buffer, TURNS.start, TURNS.bytes / 4)
    : new Uint32Array(TURN_WORDS);
  return {
    words,
    flush,
    send(message) {
      const line = Buffer.from(`${JSON.stringify(message)}\n`);
      const used = words[WORD.logLength]!;
      if (used + line.length > LOG.bytes) return false;
      if (memory) line.copy(memory, LOG.start + used);
      else writeSync(JOURNAL_FD, line, 0, line.length, LOG.start + used);
      words[WORD.logLength] = used + line.length;
      flush?.();
      return true;
    },
    noteTurn(number, turn) {
      writeTurn(turns, memory ? number * TURN_WORDS : 0, turn);
      if (!memory) writeSync(JOURNAL_FD, turns, 0, turns.byteLength, TURNS.start + number * turns.byteLength);
      words[WORD.turns] = number + 1;
      words[WORD.index] = turn.first;
    },
    readOrder: (): unknown =>
      JSON.parse(memory!.toString('utf8', JOB.start, JOB.start + words[WORD.jobLength]!)),
    readTrace: () => memory?.toString('utf8', TRACE.start, TRACE.start + words[WORD.traceLength]!) ?? '',
  };
}

export function markFinished(journal: JournalWriter): void {
  journal.words[WORD.finished] = 1;
  journal.flush?.();
}
