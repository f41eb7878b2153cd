// One item of a baseline on tonight's binary: what its program does, and which findings it accepts.
import { variantsOf } from '../../detect/checks/registry.js';
import { sameFault, type Symptom } from '../../detect/crash/same-fault.js';
import type { Hit } from '../findings/filed.js';
import { relocated } from '../../program/checkout.js';
import type { PortableProgram } from '../../program/finding-record.js';
import { callsOf, type Program } from '../../program/program.js';
import { shareCode } from '../../report/causes.js';
import type { Clues } from '../../report/report.js';
import { inTurn } from '../experiments/in-turn.js';
import type { NoFault, Stored } from '../recheck.js';
import { STEADY_RUNS } from '../verdict.js';
import type { Accepted, Origin } from './file.js';

/**
 * Replays a stored program. `not-run`: it could not be tried, as with a skipped entry.
 * A fault that `isKnown` has been confirmed before, and need not be again.
 */
export type Replay = (
  stored: PortableProgram & Stored,
  isKnown?: (outcome: Symptom) => boolean,
) => Promise<Hit | NoFault | 'not-run'>;

/** `folder` is the project's. */
export type Tonight = Origin & { folder: string };

/** The clues that a finding has by now, which its review may have changed. */
export type CluesOf = (id: string) => Clues | undefined;

/** An item, and what has become of it tonight. */
export interface Judged {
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

function hasItsSymptom({ item, isSameBuild }: Judged, symptom: Symptom): boolean {
  // What a wild pointer meets differs from run to run, and a misused one from build to build too.
  // A null pointer strikes where it is first used, however it came to be null.
  const { misuse } = item.replay.program;
  const isMisused = !!misuse && symptom.site === misuse;
  if (misuse && !isMisused && !isSameBuild && symptom.kind !== item.kind) return false;
  const mayStray = isMisused && !(item.symptom?.nearNull && symptom.nearNull);
  const level = isSameBuild || mayStray ? 'kind' : 'build';
  return sameFault(level, { ...item.symptom, kind: item.kind }, symptom);
}

/** A stored leak may name the last call of its program for want of knowing which one took the resource. */
function isInItsEntry({ function: name, metIn = name, kind, replay }: Accepted, { entry }: Symptom): boolean {
  const entries = callsOf(replay.program).map((call) => call.entry);
  return (
    entry === metIn || (kind === 'leak' && metIn === entries.at(-1) && entries.some((one) => one === entry))
  );
}

/** A program that dies in another way, or after a rebuild in other code, has met a fault that nobody accepted. */
const isItsFault = (judged: Judged, symptom: Symptom): boolean =>
  isInItsEntry(judged.item, symptom) && hasItsSymptom(judged, symptom);

/** Nothing in the binary can have been fixed, and a race may only have been lucky. */
function doubtOfSameBuild({ item: { replay, kind, runs = 1 }, isSameBuild }: Judged): string | undefined {
  const mayLieOutside = runs <= STEADY_RUNS && (replay.surface === 'public' || kind === 'unwired');
  return isSameBuild && !mayLieOutside ? 'the binary is the one in which it was found' : undefined;
}

export async function replayOne(
  judged: Judged,
  { target, folder }: Tonight,
  run: Replay,
): Promise<Partial<Judged>> {
  const { replay, function: name, metIn = name, kind, runs = 1, asked, symptom } = judged.item;
  const replayed = (program: Program) =>
    run({ ...replay, program, function: metIn, kind, runs, asked }, (now) => isItsFault(judged, now));
  if (judged.item.needsOverlap && !judged.isSameBuild) {
    // Its own program would meet such a fault first, and pass it off as the race.
    const plain = await run({ ...replay, program: inTurn(replay.program), function: metIn, kind, runs: 1 });
    if (plain !== 'not-run' && 'id' in plain)
      return { other: plain.id, doubt: `its calls now fail even when they do not overlap, as ${plain.id}` };
  }
  let now = await replayed(replay.program);
  // Releases that stored no symptom also kept the absolute paths of their checkout.
  const moved = now !== 'not-run' && !('id' in now) && !symptom && relocated(replay.program, folder);
  if (moved) now = await replayed(moved);
  if (now === 'not-run') return {};
  if ('id' in now) {
    if (isItsFault(judged, now.symptom)) return { hit: now };
    for (const variant of variantsOf(moved || replay.program)) {
      const hit = await replayed(variant);
      if (hit !== 'not-run' && 'id' in hit && isItsFault(judged, hit.symptom)) return { hit };
    }
    return { other: now.id, doubt: `its program now meets another fault, ${now.id}` };
  }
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

/** Stricter than a cause, since a wrong join here would hide a fault. */
function covers(known: Clues, found: Clues): boolean {
  // That an export damages memory does not excuse an overrun that a guard has caught at a line of its own.
  const isSharper = known.keys.length === 0 && found.keys.length > 0;
  return (
    (known.via === found.via || !known.via || !found.via) &&
    shareCode(known, isSharper ? { ...found, places: found.places.slice(0, 1) } : found)
  );
}

/** A race need not show on replay, so its old id counts. But an id is an offset, which a rebuild may give to other code. */
function isFoundAgain(judged: Judged, { id, symptom }: Hit): boolean {
  const { item, isFixed, other } = judged;
  const isSurelyFixed = isFixed && item.runs === STEADY_RUNS;
  return id === item.id && id !== other && !isSurelyFixed && hasItsSymptom(judged, symptom);
}

/** A review adds what guards catch on the way to a fault. After a rebuild that may be a mistake that nobody accepted. */
function acceptedClues({ item, isSameBuild }: Judged, hit: Hit, cluesOf: CluesOf): Clues | undefined {
  const reviewed = cluesOf(hit.id) ?? hit.clues;
  const isAsAccepted = isSameBuild || [undefined, item.caught].includes(reviewed?.caught);
  return isAsAccepted || reviewed?.caught === hit.clues?.caught ? reviewed : hit.clues;
}

export function accepts(judged: Judged, found: Hit, cluesOf: CluesOf): boolean {
  const { item, hit, isSameBuild } = judged;
  const { wholeCause, keys = [] } = item;
  const clues = found.clues ?? { keys: [], places: [] };
  if (
    isSameBuild &&
    (found.id === item.id || (wholeCause && !clues.via && keys.some((key) => clues.keys.includes(key))))
  )
    return true;
  if (!hit) return isFoundAgain(judged, found);
  if (hit.id === found.id) return true;
  const isNear = isInSameExport(hit, found);
  // What one script meets in memory differs from run to run, but a pointer that was never set strikes in one place.
  const mayStray = found.symptom.kind === 'segfault' && (isSameBuild || !found.symptom.isUnset);
  if (mayStray && hit.script === found.script && sameFault('kind', hit.symptom, found.symptom)) return true;
  if (isNear && sameFault('site', hit.symptom, found.symptom)) return true;
  // A crash without keys is how the accepted fault shows where no guard stands.
  const known = (wholeCause || (isNear && clues.keys.length === 0)) && acceptedClues(judged, hit, cluesOf);
  return !!known && covers(known, clues);
}

const marksIn = ({ id, symptom, nativeFunction }: Hit, clues: Clues | undefined) => [
  ...[id, symptom.entry ?? '', nativeFunction ?? id],
  ...(clues ? [...clues.keys, ...clues.places] : []),
];

/** An item accepts no finding with which it shares none of these, so a long baseline is searched by them. */
export const marksOfFinding = (found: Hit): string[] => marksIn(found, found.clues);

export const marksOfItem = (judged: Judged, cluesOf: CluesOf): string[] => [
  ...[judged.item.id, ...(judged.item.keys ?? [])],
  ...(judged.hit ? marksIn(judged.hit, acceptedClues(judged, judged.hit, cluesOf)) : []),
];
