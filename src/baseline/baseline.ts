import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { sameFault, type Symptom } from '../crash/same-fault.js';
import type { Hit } from '../findings/filed.js';
import { relocated } from '../program/checkout.js';
import type { PortableProgram } from '../program/finding-record.js';
import type { Program } from '../program/program.js';
import { shareCode } from '../report/causes.js';
import type { BaselineEntry, Clues, Finding, Report } from '../report/report.js';
import { relativePath } from '../support/files.js';
import { inParallel } from '../support/in-parallel.js';
import { nameMatcher } from '../target/patterns.js';
import type { NoFault } from '../triage/recheck.js';
import { STEADY_RUNS } from '../triage/verdict.js';
import {
  DEFAULT_BASELINE,
  keyOf,
  readBaseline,
  type Accepted,
  type BaselineFile,
  type Origin,
} from './file.js';

/**
 * Replays a stored program. `not-run`: it could not be tried, as with a skipped entry.
 * A fault that `isKnown` has been confirmed before, and need not be again.
 */
export type Replay = (
  stored: PortableProgram & { function: string; kind: string; runs: number },
  isKnown?: (outcome: Symptom) => boolean,
) => Promise<Hit | NoFault | 'not-run'>;

/** `folder` is the project's. */
export type Tonight = Origin & { folder: string };

/** The clues that a finding has by now, which its review may have changed. */
type CluesOf = (id: string) => Clues | undefined;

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
  /** For the report. Ask anew at each write: a fault that the search meets is not fixed after all. */
  section(): Report['baseline'];
}

export interface Baseline {
  /** Set when the file was named but does not exist yet. */
  warning?: string;
  judge(tonight: Tonight, cluesOf?: CluesOf): Judgement;
}

/** An item, and what has become of it tonight. */
interface Judged {
  item: Accepted;
  key: string;
  isSameBuild: boolean;
  /** Its program still has its fault, which now has this id. */
  hit?: Hit;
  /** Or else it is fixed, or there is a doubt of that. Neither is set if it was not tried. */
  isFixed?: true;
  doubt?: string;
  /** The id of another fault, which its program now meets. */
  other?: string;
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
    judge: (tonight, cluesOf = () => undefined) => judgement(content, tonight, shownAs, cluesOf),
  };
}

/** A program that dies in another way, or after a rebuild in other code, has met a fault that nobody accepted. */
function isItsFault({ item, isSameBuild }: Judged, symptom: Symptom): boolean {
  // What a wild pointer meets differs from run to run, and a misused one from build to build too.
  const level = isSameBuild || item.replay.program.misuse ? 'kind' : 'build';
  return (
    symptom.entry === (item.metIn ?? item.function) &&
    sameFault(level, { ...item.symptom, kind: item.kind }, symptom)
  );
}

/** Nothing in the binary can have been fixed, and a race may only have been lucky. */
function doubtOfSameBuild({ item: { replay, kind, runs = 1 }, isSameBuild }: Judged): string | undefined {
  const mayLieOutside = runs <= STEADY_RUNS && (replay.surface === 'public' || kind === 'unwired');
  return isSameBuild && !mayLieOutside ? 'the binary is the one in which it was found' : undefined;
}

async function replayOne(judged: Judged, { target, folder }: Tonight, run: Replay): Promise<Partial<Judged>> {
  const { replay, function: name, metIn = name, kind, runs = 1, symptom } = judged.item;
  const replayed = (program: Program) =>
    run({ ...replay, program, function: metIn, kind, runs }, (now) => isItsFault(judged, now));
  let now = await replayed(replay.program);
  // Releases that stored no symptom also kept the absolute paths of their checkout.
  const moved = now !== 'not-run' && !('id' in now) && !symptom && relocated(replay.program, folder);
  if (moved) now = await replayed(moved);
  if (now === 'not-run') return {};
  if ('id' in now)
    return isItsFault(judged, now.symptom)
      ? { hit: now }
      : { other: now.id, doubt: `its program now meets another fault, ${now.id}` };
  // That another addon survives the program says nothing about the one that it was written for.
  if ((judged.item.target ?? target) !== target) return {};
  const doubt = moved
    ? 'its program names a path of another checkout'
    : (now.doubt ?? doubtOfSameBuild(judged));
  return doubt === undefined ? { isFixed: true } : { doubt };
}

/** One native fault may be reached through several wrappers, and which is blamed depends on the seed. */
const isInSameExport = (accepted: Hit, { symptom, nativeFunction }: Hit) =>
  accepted.symptom.entry === symptom.entry ||
  (!!nativeFunction && accepted.nativeFunction === nativeFunction);

function accepts({ item, hit, isSameBuild, other }: Judged, found: Hit, cluesOf: CluesOf): boolean {
  const { wholeCause, keys = [] } = item;
  const clues = found.clues ?? { keys: [], places: [] };
  if (isSameBuild && (found.id === item.id || (wholeCause && keys.some((key) => clues.keys.includes(key)))))
    return true;
  // A race need not show on replay, so there is only the old id to go by.
  if (!hit) return found.id === item.id && found.id !== other && sameFault('kind', item, found.symptom);
  if (hit.id === found.id) return true;
  const isNear = isInSameExport(hit, found);
  if (isNear && sameFault('site', hit.symptom, found.symptom)) return true;
  // A crash without keys is how the accepted fault shows where no guard stands.
  const known =
    wholeCause || (isNear && clues.keys.length === 0) ? (cluesOf(hit.id) ?? hit.clues) : undefined;
  return known !== undefined && shareCode(known, clues);
}

function judgement(
  { patterns, accepted }: BaselineFile,
  tonight: Tonight,
  file: string | undefined,
  cluesOf: CluesOf,
): Judgement {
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
      const accepting = all.filter((judged) => accepts(judged, finding, cluesOf));
      for (const { findings } of all) findings.delete(finding.id);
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
