import { basename } from 'node:path';
import type { Diagnosis } from '../../protocol/diagnosis.js';
import type { ExitInfo, RawFrame } from '../../protocol/exit-info.js';

/** A crash, prepared for the recognisers. */
export interface CrashLog extends ExitInfo {
  /** The last lines of the output. */
  lines: string[];
  /** The frames of the record that lie in the target, innermost first. */
  targetFrames: RawFrame[];
}

/** Knows one family of crashes, and gives nothing for the others. */
export type Recogniser = (log: CrashLog) => Diagnosis | undefined;

/** Knows one family of last words. `index` is the place of `line` in `log.lines`. */
export type LineRecogniser = (line: string, index: number, log: CrashLog) => Diagnosis | undefined;

export function frameName(frame: RawFrame): string {
  return `${basename(frame.module)}+0x${frame.offset.toString(16)}`;
}

/** A site made of a label and the innermost target frames. Offsets in Node or libc differ between machines. */
export function siteOf(label: string, log: CrashLog, depth: number): string {
  return [label, ...log.targetFrames.slice(0, depth).map(frameName)].join(' ');
}

/** A fault that only its place tells from others, so that the place is its cause too. */
export function faultAt(kind: string, message: string, log: CrashLog, depth = 1): Diagnosis {
  const site = siteOf(kind, log, depth);
  return { kind, message, site, cause: site };
}

/** Reaches past a helper that many functions die in (a thrower, an abort wrapper) to the code that called it. */
export const PAST_HELPERS = 4;
