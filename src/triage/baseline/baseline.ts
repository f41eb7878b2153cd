import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Hit } from '../findings/filed.js';
import { groupBy } from '../../report/digest.js';
import type { BaselineEntry, Finding, Report } from '../../report/report.js';
import { relativePath } from '../../support/files.js';
import { inParallel } from '../../support/in-parallel.js';
import { nameMatcher } from '../../target/patterns.js';
import { DEFAULT_BASELINE, keyOf, readBaseline, type BaselineFile } from './file.js';
import {
  accepts,
  marksOfFinding,
  marksOfItem,
  replayOne,
  type CluesOf,
  type Judged,
  type Replay,
  type Tonight,
} from './items.js';

/** The run's findings, as far as a baseline needs them. `changes` grows whenever the clues of one may have changed. */
interface Found {
  readonly changes: number;
  cluesOf: CluesOf;
}

export interface Judgement {
  /** Some item accepts a whole cause, so a finding's state may change when its cause is known. */
  hasCauses: boolean;
  /** How many of the accepted programs have been replayed, while some have not. */
  readonly replayed: { done: number; of: number } | undefined;
  /** Whether a pattern accepts whatever is found in this entry. */
  coversEntry(name: string): boolean;
  /** Replays each accepted program, `jobs` at a time. Until then only stored ids and patterns accept. */
  replay(run: Replay, jobs: number): Promise<void>;
  stateOf(finding: Hit): Pick<Finding, 'state' | 'acceptedBecause'>;
  /** For the report. Ask anew at each write: the search may yet meet a fault that its replay did not. */
  section(): Report['baseline'];
}

export interface Baseline {
  /** Set when the file was named but does not exist yet. */
  warning?: string;
  judge(tonight: Tonight, found?: Found): Judgement;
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
    judge: (tonight, found = { changes: 0, cluesOf: () => undefined }) =>
      judgement(content, tonight, shownAs, found),
  };
}

function judgement(
  { patterns, accepted }: BaselineFile,
  tonight: Tonight,
  file: string | undefined,
  found: Found,
): Judgement {
  const cluesOf: CluesOf = (id) => found.cluesOf(id);
  const all = accepted.map((item): Judged => ({
    item,
    key: keyOf(item),
    isSameBuild: item.build === tonight.build,
    findings: new Set(),
  }));
  const globs = patterns.map(({ entry, reason }) => ({ reason, matches: nameMatcher(entry) }));
  const isThere = ({ hit, findings }: Judged) => hit !== undefined || findings.size > 0;
  const brief = ({ item, key }: Judged) => ({
    function: item.function,
    kind: item.kind,
    reason: item.reason,
    key,
  });
  const entryOf = (judged: Judged): BaselineEntry => ({
    ...brief(judged),
    state: isThere(judged) ? 'still-there' : 'mended',
    findings: [...judged.findings].sort(),
  });
  let done = 0;
  let index: { asOf: number; byMark: Map<string, [string, Judged][]> } | undefined;
  function candidatesFor(finding: Hit): Judged[] {
    if (index?.asOf !== found.changes + done) {
      const marks = all.flatMap((one) =>
        marksOfItem(one, cluesOf).map((mark): [string, Judged] => [mark, one]),
      );
      index = { asOf: found.changes + done, byMark: groupBy(marks, ([mark]) => mark) };
    }
    const { byMark } = index;
    return [
      ...new Set(marksOfFinding(finding).flatMap((mark) => (byMark.get(mark) ?? []).map(([, one]) => one))),
    ];
  }
  const acceptors = new Map<string, Judged[]>();
  return {
    hasCauses: accepted.some(({ wholeCause }) => wholeCause),
    get replayed() {
      return done < all.length ? { done, of: all.length } : undefined;
    },
    coversEntry: (name) => globs.some(({ matches }) => matches(name)),
    async replay(run, jobs) {
      await inParallel(all, jobs, async (judged) => {
        Object.assign(judged, await replayOne(judged, tonight, run));
        done++;
      });
      // Until now they went by old ids alone.
      for (const { findings } of all) findings.clear();
    },
    stateOf(finding) {
      const accepting = candidatesFor(finding).filter((judged) => accepts(judged, finding, cluesOf));
      for (const { findings } of acceptors.get(finding.id) ?? []) findings.delete(finding.id);
      acceptors.set(finding.id, accepting);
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
      if (file === undefined) return undefined;
      const entries = all.filter((judged) => isThere(judged) || judged.isFixed).map(entryOf);
      const notSeen = all.flatMap((judged) =>
        judged.doubt !== undefined && !isThere(judged) ? { ...brief(judged), why: judged.doubt } : [],
      );
      return { file, entries, ...(notSeen.length > 0 && { notSeen }) };
    },
  };
}
