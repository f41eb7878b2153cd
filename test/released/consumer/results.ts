// What a program written against release 0.1.0 may expect from the library.

type Surface = 'native' | 'public';

interface Target {
  name: string;
  version: string | null;
  path: string;
}

interface Deprecation {
  message?: string;
  place: string;
}

export interface Frame {
  module: string;
  offset: number;
  function: string | null;
  file: string | null;
  line: number | null;
}

export interface FunctionReport {
  name: string;
  surface: Surface;
  status: 'passed' | 'failed' | 'unexercised' | 'skipped' | 'untested';
  reason: string | null;
  calls: number;
  accepted: number;
  signature: string | null;
  deprecated?: Deprecation;
  refusal?: string;
  configHint?: string;
  declaredAt?: { file: string; line: number };
  blocks?: number;
  findings: string[];
}

export interface Evidence {
  script: string;
  excerpt: string;
  output: string;
}

export interface Finding {
  id: string;
  function: string;
  surface: Surface;
  nativeFunction: string | null;
  kind: string;
  phase: 'load' | 'setup' | 'call' | 'async' | 'gc' | 'exit';
  group: string;
  reach: 'public' | 'native-only' | 'unknown';
  state: 'new' | 'accepted';
  message: string;
  explanation: { cause: string; mend: string } | null;
  access?: 'read' | 'write' | 'execute';
  detector?: string;
  acceptedBecause?: string;
  frames: Frame[];
  stacks?: { title: string; frames: Frame[] }[];
  repro: string;
  confirmed: { runs: number; hits: number; plainNode: boolean };
}

export interface Note {
  id: string;
  kind: string;
  function: string | null;
  message: string;
  repro?: string;
}

export interface BaselineEntry {
  function: string;
  kind: string;
  state: 'still-there' | 'mended';
  reason: string | null;
  key: string;
  findings: string[];
}

export interface Report {
  formatVersion: 1;
  complete: boolean;
  seed: number;
  target: Target;
  environment: {
    bindingFuzz: string;
    node: string;
    os: string;
    arch: string;
    libc: string | null;
    cpu: string;
    cpuFeatures: string[];
    binaries: { path: string; sha256: string }[];
    sandbox: boolean;
    probe: boolean;
    detectors: string[];
    gpu?: { name: string; driver: string };
  };
  totals: { calls: number; accepted: number; searchSeconds: number };
  functions: FunctionReport[];
  findings: Finding[];
  notes: Note[];
  coverage?: { blocks: number; timeline: { seconds: number; blocks: number }[]; growing: boolean };
  baseline?: { file: string; entries: BaselineEntry[] };
  shard?: { index: number; count: number; plan: string };
}

interface Results {
  report: Report;
  evidence: ReadonlyMap<string, Evidence>;
  out: string;
  failed: boolean;
}

export interface FuzzResult extends Results {
  failing: string[];
  quiet: boolean;
}

export interface MergeResult extends Results {
  gaps: string[];
}

export interface Listing {
  target: Target;
  binaries: string[];
  entries: {
    name: string;
    surface: Surface;
    kind: 'function' | 'class' | 'method' | 'accessor';
    signature: string | null;
    skipped: string | null;
    deprecated?: Deprecation;
  }[];
  notes: Note[];
}

export interface ReplayResult {
  id: string;
  function: string;
  kind: string;
  recurred: boolean;
  message: string;
  runs: number;
  inOriginal?: boolean;
}

export interface AcceptResult {
  file: string;
  added: { function: string; kind: string }[];
  updated: number;
  patterns: string[];
  dropped: { function: string; kind: string }[];
}

export interface InitResult {
  files: { path: string; written: boolean }[];
  advice: string[];
}

export type FuzzEvent =
  | { type: 'start'; target: Target; seed: number; entries: number; quiet: boolean }
  | {
      type: 'progress';
      stage: 'search' | 'triage';
      seconds: number;
      fraction: number;
      calls: number;
      entries: number;
      reached: number;
      exercised: number;
      findings: number;
      suspects: number;
    }
  | { type: 'finding'; finding: Finding; evidence: Evidence };

export type WorkerEvent =
  | { type: 'waiting'; redis: string }
  | { type: 'joined'; campaign: string }
  | { type: 'left'; campaign: string; tasks: number }
  | { type: 'refused'; campaign: string; reason: string }
  | { type: 'problem'; message: string };
