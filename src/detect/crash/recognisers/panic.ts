import { expressionShape, gist } from './normalise.js';
import { PAST_HELPERS, siteOf, type LineRecogniser } from '../crash-log.js';

/** Panics that only follow from an earlier one, which is the one to report. */
const SECONDARY = /^panic in a (function that cannot unwind|destructor during cleanup)/;
const AFTER_MESSAGE = /^(note: |stack backtrace:|fatal runtime error|thread .*panick|$)/;
const MESSAGE_LINES = 6;
/** Rust links its runtime into the addon. These lie between the allocating code and `abort`. */
const RUNTIME_FRAMES = 9;
/** Zig does the same, with fewer. The last of these is in the code that panicked, or is its caller. */
const ZIG_FRAMES = 6;
const ZIG_PLACE = /^(?!.*\/std\/)(.+\.zig:\d+):\d+: 0x[\da-f]+ in /;

interface Panic {
  place: string;
  text: string;
}

/** Since Rust 1.73: `thread 'x' panicked at file:line:column:`, and the message on the next lines. */
function currentFormat(rest: string, following: string[]): Panic | undefined {
  const place = /^(.+:\d+):\d+:$/.exec(rest)?.[1];
  if (!place) return undefined;
  const end = following.findIndex((line) => AFTER_MESSAGE.test(line));
  return {
    place,
    text: following.slice(0, end < 0 ? MESSAGE_LINES : Math.min(end, MESSAGE_LINES)).join('\n'),
  };
}

/** Before: `thread 'x' panicked at 'message', file:line:column`, where the message may span lines. */
function oldFormat(rest: string, following: string[]): Panic | undefined {
  const match = /^'([^]*?)', ([^'\n]+:\d+):\d+$/m.exec([rest, ...following].join('\n'));
  return match ? { place: match[2] ?? '', text: match[1] ?? '' } : undefined;
}

export const panic: LineRecogniser = (line, index, { lines }) => {
  const rest = /' (?:\(\d+\) )?panicked at (.*)/.exec(line)?.[1];
  if (rest === undefined) return undefined;
  const found = (rest.startsWith("'") ? oldFormat : currentFormat)(rest, lines.slice(index + 1, index + 30));
  if (!found) return undefined;
  const { place, text } = found;
  if (SECONDARY.test(text) && lines.slice(0, index).some((earlier) => earlier.includes(' panicked at '))) {
    return undefined;
  }
  const asserted = /^assertion failed: (.*)/.exec(text)?.[1];
  return {
    kind: 'panic',
    message: `${text} (${place})`,
    site: `panic ${place}`,
    cause: `panic ${asserted ? expressionShape(asserted) : gist(text)}`,
  };
};

/** `thread 7 panic: message`, and then a stack that has lines unless the binary is stripped. */
export const zigPanic: LineRecogniser = (line, index, log) => {
  const text = /(?:thread \d+ |^)panic: (.*)/.exec(line)?.[1];
  if (text === undefined) return undefined;
  const [place] = log.lines.slice(index + 1).flatMap((later) => ZIG_PLACE.exec(later)?.[1] ?? []);
  const cause = `panic ${gist(text)}`;
  return place
    ? { kind: 'panic', message: `${text} (${place})`, site: `panic ${place}`, cause }
    : { kind: 'panic', message: text, site: siteOf(cause, log, ZIG_FRAMES), cause };
};

export const failedAllocation: LineRecogniser = (line, _index, log) => {
  const message = /memory allocation of \d+ bytes failed/.exec(line)?.[0];
  if (!message) return undefined;
  const cause = 'panic allocation failed';
  return { kind: 'panic', message, site: siteOf(cause, log, RUNTIME_FRAMES + PAST_HELPERS), cause };
};

/** A panic whose own words are lost: a hook swallowed them, or they lie before the output that was kept. */
export const silentPanic: LineRecogniser = (line, _index, { lines }) => {
  const message = /failed to initiate panic.*|thread caused non-unwinding panic.*/.exec(line)?.[0];
  if (!message || lines.some((other) => other.includes(' panicked at '))) return undefined;
  return { kind: 'panic', message, site: 'panic', cause: 'panic' };
};
