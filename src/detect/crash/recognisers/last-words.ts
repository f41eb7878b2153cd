import { glibcAssertion, glibcOwnAssertion, muslAssertion, nodeCheck } from './assertion.js';
import { hardening, heapCorruption } from './corruption.js';
import { terminate, uncaughtException } from './exception.js';
import { fatalError, v8Fatal } from './fatal-error.js';
import { heapLimit } from './limits.js';
import { failedAllocation, panic, silentPanic, zigPanic } from './panic.js';
import type { LineRecogniser, Recogniser } from '../crash-log.js';

/** Where two know one line, the first wins: exceptions and panics quote any text, so they lead. */
const LINE_RECOGNISERS: LineRecogniser[] = [
  uncaughtException,
  terminate,
  panic,
  zigPanic,
  failedAllocation,
  silentPanic,
  heapLimit,
  fatalError,
  v8Fatal,
  heapCorruption,
  hardening,
  glibcAssertion,
  glibcOwnAssertion,
  nodeCheck,
  muslAssertion,
];

/** How a process ends itself on purpose. Before any other signal, what it printed was only a log. */
const DELIBERATE = ['SIGABRT', 'SIGILL', 'SIGTRAP'];

/** The last thing in the output that announces a crash. */
export const lastWords: Recogniser = (log) => {
  if (!DELIBERATE.includes(log.signal ?? '')) return undefined;
  for (let index = log.lines.length - 1; index >= 0; index--) {
    const line = log.lines[index] ?? '';
    // The text of an exception or a panic belongs to the line before it, whatever it looks like.
    if (line.startsWith('  what(): ') || / panicked at .*:$/.test(log.lines[index - 1] ?? '')) continue;
    for (const recognise of LINE_RECOGNISERS) {
      const diagnosis = recognise(line, index, log);
      if (diagnosis) return diagnosis;
    }
  }
  return undefined;
};
