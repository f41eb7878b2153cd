// What a child left behind.
import { TURN_WORDS } from '../mutate/loop.js';
import type { ExitInfo } from '../protocol/exit-info.js';
import { CRASH, LOG, MOST_NAMES, PHASES, TRACE, TURNS, WORD } from '../protocol/journal-layout.js';
import type { ProcessEnd, Run } from '../protocol/outcome.js';
import { parseCrashRecords } from './crash-record.js';
import type { Journal } from './journal.js';
import { parseMessages } from './message-schema.js';

/** As plain data, which can cross a queue. */
export interface RawResult extends ProcessEnd {
  limit?: ExitInfo['limit'];
  /** The journal's words, up to the last counter in use. */
  head: number[];
  crash: string;
  trace: string;
  log: string;
  /** The words of a loop's turns, in base64. */
  turns?: string;
  /** compute-sanitizer's XML, if the child ran under it. */
  deviceReport?: string;
  /** The entries that the same child had worked on in earlier jobs. */
  history?: string[];
  milliseconds: number;
}

export function readRawResult(
  journal: Journal,
  names: string[],
  ending: ProcessEnd,
): Omit<RawResult, 'milliseconds'> {
  const head = journal.head(WORD.counters + 2 * Math.min(names.length, MOST_NAMES));
  return {
    ...ending,
    head: [...head],
    crash: journal.text(CRASH, head[WORD.crashLength]!),
    trace: head[WORD.traced] === head[WORD.index]! + 1 ? journal.text(TRACE, head[WORD.traceLength]!) : '',
    log: journal.text(LOG, head[WORD.logLength]!),
    turns: journal.text(TURNS, 4 * TURN_WORDS * head[WORD.turns]!, 'base64') || undefined,
  };
}

function wordsIn(base64: string): Uint32Array {
  const { buffer } = new Uint8Array(Buffer.from(base64, 'base64'));
  return new Uint32Array(buffer, 0, buffer.byteLength >> 2);
}

/** `whole`: a signal counts even after the job's end, as in a script, whose teardown is part of the test. */
export function interpret(raw: RawResult, names: string[], whole = false): Run {
  const { status, signal, output, limit, head, milliseconds } = raw;
  const word = (at: number) => head[at] ?? 0;
  const records = parseCrashRecords(raw.crash);
  const fatal =
    records.find((record) => record.signal === signal) ?? records.find((record) => record.signal === 'exit');
  const phase = PHASES[word(WORD.phase)] ?? 'call';
  const isCrash = word(WORD.finished) !== 1 || (whole && signal !== undefined && !limit);
  const exit: ExitInfo = {
    ...(signal !== undefined && { signal }),
    status,
    limit,
    // An exit has no signal, which is how it is recognised.
    record: fatal?.signal === 'exit' ? { ...fatal, signal: signal as string } : fatal,
    output,
    phase: fatal?.mainThread === false && (phase === 'call' || phase === 'gc') ? 'async' : phase,
    deviceReport: raw.deviceReport,
  };
  const counts = names.slice(0, MOST_NAMES - 1).map((name, slot) => {
    const calls = word(WORD.counters + 2 * slot);
    return { name, calls, accepted: Math.min(calls, word(WORD.counters + 2 * slot + 1)) };
  });
  return {
    exit: isCrash ? exit : undefined,
    samples: records.filter((record) => record.signal === 'SIGXCPU'),
    index: word(WORD.index),
    entry: counts.some(({ calls }) => calls > 0) ? names[word(WORD.entry)] : undefined,
    trace: raw.trace || undefined,
    ...(raw.turns && { loop: { turns: wordsIn(raw.turns), milliseconds: word(WORD.clock) / 1000 } }),
    counts: counts.filter(({ calls }) => calls > 0),
    messages: parseMessages(raw.log),
    ending: { status, signal, output },

    milliseconds,
  };
}
