import type { Phase } from '../protocol/exit-info.js';
import type { Deprecation } from '../program/entry.js';
import type { FindingRecord } from '../program/finding-record.js';
import type { Surface } from '../program/program.js';
import type { ChangeReport } from './change-report.js';
import type { CoverageReport, LineCoverage } from './coverage.js';
import type { Frame } from './frame.js';

export type { Frame };

export const FORMAT_VERSION = 1;

export interface Environment {
  bindingFuzz: string;
  node: string;
  os: string;
  arch: string;
  libc: string | null;
  cpu: string;
  /** The instruction sets that libraries most often dispatch on. */
  cpuFeatures: string[];
  binaries: { path: string; sha256: string }[];
  sandbox: boolean;
  probe: boolean;
  detectors: string[];
  /** Set when the target uses CUDA and a GPU was there. */
  gpu?: { name: string; driver: string };
}

/** What an entry does with CUDA, as CUPTI showed it. */
export interface CudaWiring {
  verdict: 'reached' | 'not-reached' | 'deprecated';
  /** Those that it was seen to call. */
  functions: string[];
  arguments: { argument: string; role: string; function: string }[];
}

export interface FunctionReport {
  name: string;
  surface: Surface;
  status: 'passed' | 'failed' | 'unexercised' | 'skipped' | 'untested';
  /** Why it is skipped, unexercised or untested. docs/reports.md lists the reasons. */
  reason: string | null;
  calls: number;
  accepted: number;
  signature: string | null;
  /** Also set, on an entry that is called, when only some overloads are deprecated. */
  deprecated?: Deprecation;
  /** For an entry that accepted nothing, its commonest error. */
  refusal?: string;
  /** For an entry that accepted nothing, the error of the call that got furthest. */
  obstacle?: string;
  /** Lines for the config file that would help it. */
  configHint?: string;
  /** Where the types declare it. The path is absolute. */
  declaredAt?: { file: string; line: number };
  /** The basic blocks that its calls were the first to reach. */
  blocks?: number;
  cuda?: CudaWiring;
  /** The ids of its findings. */
  findings: string[];
}

/** A program and what it printed. The output folder holds these as files, and report.json leaves them out. */
export interface Evidence {
  /** The whole of repro.cjs. */
  script: string;
  /** The script's calls alone, for showing. */
  excerpt: string;
  output: string;
  /** @internal For a finding, the content of finding.json, which `replay` reads. */
  record?: FindingRecord;
}

export const USES = ['documented', 'misuse', 'internal'] as const;

/** How ordinary a script is: it keeps to the declarations and docs, calls what they offer wrongly, or calls what they do not. */
export type Use = (typeof USES)[number];

/** Hashes of the code by which findings are joined into causes, also across shards. */
export interface Clues {
  /** Findings that share one have one cause. */
  keys: string[];
  /** Where it struck, the most exact first. They count only beside a finding that has no keys. */
  places: string[];
  /** The caller that handed a helper what it failed on. The mistake may be that caller's, so a baseline asks for it too. */
  via?: string;
  /** Other functions check for the state in which it fails. That they cease to is no part of its mistake. */
  isOwn?: true;
  /** What a guard has caught, and in which statement. The other clues are then of that, which may precede the fault. */
  caught?: string;
}

export interface Finding {
  id: string;
  function: string;
  /** The entry in which it struck, where `function` is an earlier one that did the damage. */
  metIn?: string;
  surface: Surface;
  nativeFunction: string | null;
  kind: string;
  phase: Phase;
  group: string;
  /** The place of its cause in the report, from 1. This and `use` are absent in a report of release 0.1. */
  causeNumber?: number;
  reach: 'public' | 'native-only' | 'unknown';
  use?: Use;
  state: 'new' | 'accepted';
  message: string;
  /** Why it happens and how to fix it, where a trial or the trace has shown that, and what showed it. */
  explanation: { cause: string; mend: string; evidence?: string } | null;
  /** The sort of mistake that a trial has shown, such as `an argument of the wrong type`. Causes may share it. */
  label?: string;
  /** What the sandbox refused before the fault, which also occurs when that seems to succeed. */
  refused?: string;
  /** The condition that its script sets up, by the name that `--without` takes. */
  condition?: 'workers' | 'overlap' | 'size';
  /** What was seen of it, in sentences. */
  observed?: string[];
  /** For a fault of memory, what the faulting instruction did. */
  access?: 'read' | 'write' | 'execute';
  /** For a `segfault`, whether its address is a null pointer plus an offset. Absent where that is not known. */
  nearNull?: boolean;
  /** The detector without which it does not show. */
  detector?: string;
  /** For an accepted finding, the reason that the baseline gives. */
  acceptedBecause?: string;
  frames: Frame[];
  /** Further stacks, such as where a block was `allocated` and `freed`. */
  stacks?: { title: string; frames: Frame[] }[];
  /** `findings/<id>/repro.cjs` */
  repro: string;
  confirmed: { runs: number; hits: number; plainNode: boolean };
  /** @internal */
  clues?: Clues;
  /** @internal A hash of the source that it struck in, where that could be read. */
  statement?: string;
}

export interface Note {
  id: string;
  /** slow, runaway-memory, sandbox, unconfirmed, node-abort, unsafe, types-differ, reflection-limit, ... */
  kind: string;
  function: string | null;
  message: string;
  /** `notes/<id>/repro.cjs`, where a program shows it. */
  repro?: string;
}

export interface BaselineEntry {
  function: string;
  kind: string;
  state: 'still-there' | 'mended';
  reason: string | null;
  /** Names the item in the baseline file. */
  key: string;
  /** The ids that it accepted in this run. */
  findings: string[];
}

/** An item whose fault did not show, though nothing shows that it is fixed. */
export interface UnseenEntry extends Pick<BaselineEntry, 'function' | 'kind' | 'reason' | 'key'> {
  why: string;
}

export interface Report {
  formatVersion: typeof FORMAT_VERSION;
  complete: boolean;
  seed: number;
  target: { name: string; version: string | null; path: string };
  environment: Environment;
  totals: { calls: number; accepted: number; searchSeconds: number };
  functions: FunctionReport[];
  /** In the order of `rankFindings`. */
  findings: Finding[];
  notes: Note[];
  /** How many crashes there was no time to examine, of those that could have failed the run. */
  unexamined?: number;
  coverage?: CoverageReport;
  /** Set by `--since`. */
  change?: ChangeReport;
  /** What became of the baseline's programs on this binary. */
  baseline?: { file: string; entries: BaselineEntry[]; notSeen?: UnseenEntry[] };
  /** `index` counts from 1. `plan` is a hash of the entries that were shared out. */
  shard?: { index: number; count: number; plan: string };
}

/** A report with the evidence for its findings and notes, by id. */
export interface Results {
  report: Report;
  evidence: ReadonlyMap<string, Evidence>;
  /** @internal The content of coverage.lcov. */
  lines?: LineCoverage;
}

export interface Listing {
  target: Report['target'];
  binaries: string[];
  entries: {
    name: string;
    surface: Surface;
    kind: 'function' | 'class' | 'method' | 'accessor';
    signature: string | null;
    /** Why it would not be called: `deprecated`, `--skip`, `--only`. */
    skipped: string | null;
    deprecated?: Deprecation;
  }[];
  notes: Note[];
}

export interface ReplayResult {
  id: string;
  function: string;
  kind: string;
  /** Its script still fails, in the same way or another. */
  recurred: boolean;
  /** Set when that is another way. */
  changed?: true;
  /** What happened this time. */
  message: string;
  runs: number;
  /** With `against`, whether it also recurs in the build in which it was found. Absent if that is gone or was rebuilt. */
  inOriginal?: boolean;
}
