import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isSameKind } from '../crash/memory-kinds.js';
import type { Hit } from '../findings/filed.js';
import type { PortableProgram } from '../program/finding-record.js';
import type { BaselineEntry, Finding, Report } from '../report/report.js';
import { relativePath } from '../support/files.js';
import { inParallel } from '../support/in-parallel.js';
import { nameMatcher } from '../target/patterns.js';
import {
  DEFAULT_BASELINE,
  keyOf,
  readBaseline,
  type Accepted,
  type BaselineFile,
  type Origin,
} from './file.js';

/** Replays a stored program. Undefined: it ran clean. `not-run`: it could not be tried, as with a skipped entry. */
export type Replay = (
  stored: PortableProgram & { function: string; kind: string; runs: number },
) => Promise<Hit | 'not-run' | undefined>;

type GroupOf = (id: string) => string | undefined;

export interface Judgement {
  /** Some item accepts a whole cause, so a finding's state may change when its cause is known. */
  hasCauses: boolean;
  /** Whether a pattern accepts whatever is found in this entry. */
  coversEntry(name: string): boolean;
  /** Replays each accepted program, `executors` at a time. Until then only stored ids and patterns accept. */
  replay(run: Replay, jobs: number): Promise<void>;
  stateOf(finding: Hit): Pick<Finding, 'state' | 'acceptedBecause'>;
  /** For the report. Ask anew at each write: a fault that the search meets is not fixed after all. */
  section(): Report['baseline'];
}

export interface Baseline {
  /** Set when the file was named but does not exist yet. */
  warning?: string;
  /** `groupOf` gives the group that a finding has by now, which may change as others come. */
  judge(tonight: Origin, groupOf?: GroupOf): Judgement;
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
    judge: (tonight, groupOf = () => undefined) => judgement(content, tonight, shownAs, groupOf),
  };
}

async function replayAll(trials: Trial[], target: string, run: Replay, jobs: number): Promise<void> {
  await inParallel(trials, jobs, async (trial) => {
    const { replay, function: name, metIn = name, kind, runs = 1 } = trial.item;
    const outcome = await run({ ...replay, function: metIn, kind, runs });
    // That another addon survives the program says nothing about the one that it was written for.
    const isForeign = !outcome && (trial.item.target ?? target) !== target;
    if (outcome !== 'not-run' && !isForeign) Object.assign(trial, { tried: true, hit: outcome });
  });
  // Until now they went by old names alone.
  for (const { findings } of trials) findings.clear();
}

/** After a rebuild, a program that dies in another way has met a fault that nobody accepted. */
function recurs({ item, hit, isSameBuild }: Trial): boolean {
  if (hit?.function !== (item.metIn ?? item.function)) return false;
  // What a wild pointer meets differs from run to run, and a misused one from build to build too.
  return isSameBuild || item.replay.program.misuse ? isSameKind(hit.kind, item.kind) : hit.kind === item.kind;
}

/** One native fault may be reached through several wrappers, and which is blamed depends on the seed. */
function isSameFault(accepted: Hit, found: Hit): boolean {
  if (accepted.id === found.id) return true;
  const { function: entry, nativeFunction, kind, site, cause } = accepted;
  if (
    entry !== (found.metIn ?? found.function) &&
    (!nativeFunction || nativeFunction !== found.nativeFunction)
  )
    return false;
  // A bare segfault says little of its own: it is how an overrun shows where no guard stands.
  if (found.kind === 'segfault' && cause !== undefined && cause === found.cause) return true;
  return kind === found.kind && site !== undefined && site === found.site;
}

/** By what an item's cause is named. The items of release 0.1 keep to the causes that it saw, some of which were wider. */
function groupFor({ wholeCause, by }: Accepted, hit: Hit, groupOf: GroupOf): string | undefined {
  if (wholeCause) return groupOf(hit.id) ?? hit.group;
  return by === 'cause' ? (hit.firstReleaseGroup ?? hit.group) : undefined;
}

function accepts(trial: Trial, finding: Hit, groupOf: GroupOf): boolean {
  const { item, hit, isSameBuild } = trial;
  const group = groupFor(item, finding, groupOf);
  const hasOldName = finding.id === item.id || (group !== undefined && group === item.group);
  // A race need not show on replay, so there is only the old name to go by.
  if (!hit) return hasOldName;
  // A wild pointer may strike elsewhere on replay, though nothing has moved.
  if (isSameBuild && hasOldName) return true;
  const hasSameCause = group !== undefined && group === groupFor(item, hit, groupOf);
  return recurs(trial) && (isSameFault(hit, finding) || hasSameCause);
}

function judgement(
  { patterns, accepted }: BaselineFile,
  tonight: Origin,
  file: string | undefined,
  groupOf: GroupOf,
): Judgement {
  const trials = accepted.map((item): Trial => ({
    item,
    isSameBuild: item.build === tonight.build,
    tried: false,
    findings: new Set(),
  }));
  const globs = patterns.map(({ entry, reason }) => ({ reason, matches: nameMatcher(entry) }));
  const entryOf = (trial: Trial): BaselineEntry => ({
    function: trial.item.function,
    kind: trial.item.kind,
    state: recurs(trial) || trial.findings.size > 0 ? 'still-there' : 'mended',
    reason: trial.item.reason,
    key: keyOf(trial.item),
    findings: [...trial.findings].sort(),
  });
  return {
    hasCauses: accepted.some(({ wholeCause }) => wholeCause),
    coversEntry: (name) => globs.some(({ matches }) => matches(name)),
    replay: (run, jobs) => replayAll(trials, tonight.target, run, jobs),
    stateOf(finding) {
      const accepting = trials.filter((trial) => accepts(trial, finding, groupOf));
      for (const { findings } of trials) findings.delete(finding.id);
      for (const { findings } of accepting) findings.add(finding.id);
      // That a native function is unchecked by design does not excuse a wrapper that lets the fault through.
      const native = finding.reach === 'public' ? null : finding.nativeFunction;
      const matching = [
        ...accepting.map(({ item }) => item),
        ...globs.filter(({ matches }) => matches(finding.function) || (native && matches(native))),
      ];
      if (matching.length === 0) return { state: 'new' };
      const acceptedBecause = matching.find(({ reason }) => reason)?.reason;
      return { state: 'accepted', ...(acceptedBecause && { acceptedBecause }) };
    },
    section() {
      const known = trials.filter(({ tried, findings }) => tried || findings.size > 0);
      return file === undefined ? undefined : { file, entries: known.map(entryOf) };
    },
  };
}
