import { basename } from 'node:path';
import type { Death, Diagnosis, RawFrame } from '../protocol/exit-info.js';

/** A death, prepared for the recognisers. */
export interface Scene extends Death {
  /** The last lines of the output. */
  lines: string[];
  /** The frames of the record that lie in the target, innermost first. */
  targetFrames: RawFrame[];
}

/** Knows one family of deaths, and gives nothing for the others. */
export type Recogniser = (scene: Scene) => Diagnosis | undefined;

/** Knows one family of last words. `index` is the place of `line` in `scene.lines`. */
export type LineRecogniser = (line: string, index: number, scene: Scene) => Diagnosis | undefined;

export function frameName(frame: RawFrame): string {
  return `${basename(frame.module)}+0x${frame.offset.toString(16)}`;
}

/** A site made of a label and the innermost target frames. Offsets in Node or libc differ between machines. */
export function siteOf(label: string, scene: Scene, depth: number): string {
  return [label, ...scene.targetFrames.slice(0, depth).map(frameName)].join(' ');
}

/** A fault that only its place tells from others, so that the place is its cause too. */
export function faultAt(kind: string, message: string, scene: Scene, depth = 1): Diagnosis {
  const site = siteOf(kind, scene, depth);
  return { kind, message, site, cause: site };
}

/** Reaches past a helper that many functions die in (a thrower, an abort wrapper) to the code that called it. */
export const PAST_HELPERS = 4;
