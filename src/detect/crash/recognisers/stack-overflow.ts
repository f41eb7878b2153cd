import type { RawFrame } from '../../../protocol/exit-info.js';
import { frameName, siteOf, type Recogniser } from '../crash-log.js';

/** A push or a stack probe faults just below the pointer, and a store to a new frame just above it. */
const BELOW = 64n * 1024n;
const ABOVE = 4096n;
/** A recursion with large frames faults further off, but within the length of a stack. */
const STACK = 8n * 1024n * 1024n;
const LONG_STACK = 16;

export const stackOverflow: Recogniser = (log) => {
  const { signal, record } = log;
  if (signal !== 'SIGSEGV' || !record || record.code <= 0 || record.access === 'execute') return undefined;
  const distance = record.address - record.stackPointer;
  const cyclic = repeated(record.frames).length >= LONG_STACK / 2 && record.frames.length >= LONG_STACK;
  if (distance < -BELOW || distance > (cyclic ? STACK : ABOVE)) return undefined;

  // Any frame of the cycle can be the one to hit the guard page, so take the least of them.
  const [least] = cyclic ? repeated(log.targetFrames).sort() : [];
  const site = least ? `stack-overflow ${least}` : siteOf('stack-overflow', log, cyclic ? 0 : 1);
  const message = cyclic ? 'recursion ran out of native stack' : 'ran out of native stack';
  return { kind: 'stack-overflow', message, site, cause: site };
};

/** Each occurrence of a frame after its first. */
function repeated(frames: RawFrame[]): string[] {
  const names = frames.filter((frame) => frame.module !== '').map(frameName);
  return names.filter((name, index) => names.indexOf(name) < index);
}
