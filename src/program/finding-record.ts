import { withoutFolder } from './checkout.js';
import type { Program, ModuleSet } from './program.js';
import type { Value } from './value.js';
import { rewriteSteps } from './walk.js';

export const RECORD_VERSION = 1;

/** A program, and what it needs to run on another build of the same target. */
export interface PortableProgram {
  surface: ModuleSet['surface'];
  /** The files that the program's `export` values index. For `native`, the binary's name; see `ModuleFile`. */
  modules: ModuleSet['modules'];
  program: Program;
}

/** The content of finding.json: all that `replay` and `accept` need. */
export interface FindingRecord extends PortableProgram {
  formatVersion: typeof RECORD_VERSION;
  id: string;
  function: string;
  kind: string;
  /** As in `Diagnosis`, so it holds for one binary only. */
  site: string;
  /** The absolute path of what was fuzzed: a binary, or a package's folder. */
  target: string;
  /** The SHA-256 of each binary of the build in which it was found. */
  binaries?: string[];
  /** The absolute path that `modules` are relative to. */
  root: string;
  /** The absolute path of the project, whose files the program may name. */
  folder?: string;
  config?: ModuleSet['config'];
  /** The time limit that it was confirmed under. */
  timeoutMs: number;
  /** How many runs it may take to show. */
  runs: number;
  /** The positions of the arguments that the failing call asked Node-API about. */
  asked?: number[];
  /** The program ran clean when each call was waited for. */
  needsOverlap?: boolean;
}

/** What a baseline or a corpus keeps of a finding. */
export function portable({ surface, modules, program, root, folder = root }: FindingRecord): PortableProgram {
  return { surface, modules, program: withoutFolder(program, folder) };
}

/** The program for a module set that may hold its modules in another order. One that is gone keeps its place. */
export function onModules({ modules, program }: PortableProgram, present: ModuleSet['modules']): Program {
  const value = (old: Value): Value => {
    if (old.kind !== 'export') return old;
    const module = present.findIndex(({ file }) => file === modules[old.module]?.file);
    return module < 0 ? old : { ...old, module };
  };
  return { ...program, steps: rewriteSteps(program.steps, { value }) };
}
