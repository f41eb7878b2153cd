import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { PortableProgram } from '../program/finding-record.js';
import type { Environment, Finding, Report } from '../report/report.js';
import { relativePath } from '../support/files.js';
import { nameMatcher } from '../target/patterns.js';
import { buildOf, DEFAULT_BASELINE, keyOf, readBaseline, type Accepted, type BaselineFile } from './file.js';

/** A fault as it shows on tonight's binary. */
export type Hit = Pick<Finding, 'id' | 'function' | 'nativeFunction' | 'kind' | 'group'> & {
  site?: string;
  cause?: string;
};

/** Replays a stored program. Undefined: it ran clean. `not-run`: it could not be tried, as with a skipped entry. */
export type Replay = (
  stored: PortableProgram & { function: string; kind: string; runs: number },
) => Promise<Hit | 'not-run' | undefined>;

/** `key` names the item in the file, and `findings` are the ids that it accepted in this run. */
export type JudgedEntry = NonNullable<Report['baseline']>['entries'][number] & {
  key?: string;
  findings?: string[];
};

export interface Judgement {
  stateOf(finding: Hit): Pick<Finding, 'state' | 'acceptedBecause'>;
  /** For the report. Ask anew at each write: a fault that the search meets is not mended after all. */
  section(): { file: string; entries: JudgedEntry[] } | undefined;
}

export interface Baseline {
  /** Set when the file was named but does not exist yet. */
  warning?: string;
  /** Replays each accepted program on the binaries of `environment`, `lanes` at a time. */
  judge(run: Replay, environment: Pick<Environment, 'binaries'>, lanes?: number): Promise<Judgement>;
}

interface Trial {
  item: Accepted;
  isSameBuild: boolean;
  tried: boolean;
  /** What the program hits now, which may be another fault. */
  hit?: Hit;
  findings: Set<string>;
}

/** Without `named`, the default file counts if it exists. */
export function openBaseline(named: string | undefined, cwd: string): Baseline {
  const file = resolve(cwd, named ?? DEFAULT_BASELINE);
  const exists = existsSync(file);
  const content = readBaseline(file);
  const shownAs = exists || named !== undefined ? relativePath(cwd, file) : undefined;
  return {
    ...(shownAs !== undefined &&
      !exists && { warning: `There is no baseline ${file} yet, so every finding is new.` }),
    judge: async (run, environment, lanes = 4) =>
      judgement(content, await replayAll(content.accepted, buildOf(environment), run, lanes), shownAs),
  };
}

async function replayAll(items: Accepted[], build: string, run: Replay, lanes: number): Promise<Trial[]> {
  const trials = items.map((item): Trial => ({
    item,
    isSameBuild: item.build === build,
    tried: false,
    findings: new Set(),
  }));
  const waiting = trials.values();
  const lane = async () => {
    for (const trial of waiting) {
      const { replay, function: name, kind, runs = 1 } = trial.item;
      const outcome = await run({ ...replay, function: name, kind, runs });
      if (outcome !== 'not-run') Object.assign(trial, { tried: true, hit: outcome });
    }
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  return trials;
}

/** After a rebuild, a program that dies in another way has met a fault that nobody accepted. */
function recurs({ item, hit, isSameBuild }: Trial): boolean {
  return hit?.function === item.function && (isSameBuild || hit.kind === item.kind);
}

/** One native fault may be reached through several wrappers, and which is blamed depends on the seed. */
function isSameFault(accepted: Hit, found: Hit): boolean {
  if (accepted.id === found.id) return true;
  const { function: entry, nativeFunction, kind, site, cause } = accepted;
  if (entry !== found.function && (!nativeFunction || nativeFunction !== found.nativeFunction)) return false;
  // A bare segfault says little of its own: it is how an overrun shows where no guard stands.
  if (found.kind === 'segfault' && cause !== undefined && cause === found.cause) return true;
  return kind === found.kind && site !== undefined && site === found.site;
}

function accepts(trial: Trial, finding: Hit): boolean {
  const { item, hit, isSameBuild } = trial;
  const hasOldName = finding.id === item.id || (item.by === 'cause' && finding.group === item.group);
  // A race need not show on replay, so there is only the old name to go by.
  if (!hit) return hasOldName;
  // A stray pointer may strike elsewhere on replay, though nothing has moved.
  if (isSameBuild && hasOldName) return true;
  return recurs(trial) && (isSameFault(hit, finding) || (item.by === 'cause' && finding.group === hit.group));
}

function judgement({ patterns }: BaselineFile, trials: Trial[], file: string | undefined): Judgement {
  const globs = patterns.map(({ entry, reason }) => ({ reason, matches: nameMatcher(entry) }));
  const entryOf = (trial: Trial): JudgedEntry => ({
    function: trial.item.function,
    kind: trial.item.kind,
    state: recurs(trial) || trial.findings.size > 0 ? 'still-there' : 'mended',
    reason: trial.item.reason,
    key: keyOf(trial.item),
    findings: [...trial.findings].sort(),
  });
  return {
    stateOf(finding) {
      const accepting = trials.filter((trial) => accepts(trial, finding));
      for (const { findings } of accepting) findings.add(finding.id);
      const grounds = [
        ...accepting.map(({ item }) => item),
        ...globs.filter(({ matches }) => matches(finding.function)),
      ];
      if (grounds.length === 0) return { state: 'new' };
      const acceptedBecause = grounds.find(({ reason }) => reason)?.reason;
      return { state: 'accepted', ...(acceptedBecause && { acceptedBecause }) };
    },
    section() {
      const known = trials.filter(({ tried, findings }) => tried || findings.size > 0);
      return file === undefined ? undefined : { file, entries: known.map(entryOf) };
    },
  };
}
