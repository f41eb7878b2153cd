// Joins findings into causes by their clues, so that a cause is what one fix removes.
import { compareText } from './rank.js';
import type { Clues, Finding } from './report.js';

/** Two functions that fail alike may well have a mistake each. */
const FUNCTIONS_FOR_A_HABIT = 3;

interface Member {
  finding: Finding;
  clues: Clues;
  keys: string[];
}

function adoptHabits(members: Member[]): void {
  const shown = new Set(members.flatMap(({ keys }) => keys));
  const functions = new Map<string, Set<string>>();
  for (const { finding, clues } of members) {
    const [habit = ''] = clues.habits.filter((one) => !shown.has(one));
    functions.set(
      habit,
      (functions.get(habit) ?? new Set<string>()).add(finding.nativeFunction ?? finding.function),
    );
  }
  const holds = (habit: string) =>
    shown.has(habit) || (functions.get(habit)?.size ?? 0) >= FUNCTIONS_FOR_A_HABIT;
  for (const member of members) member.keys.unshift(...member.clues.habits.filter(holds).slice(0, 1));
}

/** A finding that nothing explains goes with one that struck in the same place, and never joins two causes. */
function adoptPlaces(members: Member[]): void {
  const keyAt = new Map<string, string>();
  const urgency = ({ keys, clues }: Member) => (keys.length > 0 ? Infinity : clues.places.length);
  for (const { keys, clues } of members.toSorted((one, other) => urgency(other) - urgency(one) || 0)) {
    const [place = ''] = clues.places;
    if (keys.length === 0) keys.push(keyAt.get(place) ?? place);
    for (const one of clues.places) if (!keyAt.has(one)) keyAt.set(one, keys[0]!);
  }
}

/** Sets the `group` of each finding that has clues. The order of the findings plays no part. */
export function regroup(findings: Finding[]): void {
  const members = findings
    .flatMap((finding) =>
      finding.clues ? { finding, clues: finding.clues, keys: [...finding.clues.keys] } : [],
    )
    .sort((one, other) => compareText(one.finding.id, other.finding.id));
  adoptHabits(members);
  adoptPlaces(members);

  const causeOf = new Map<string, Member[]>();
  const linksOf = ({ keys, clues, finding }: Member) => [...keys, `${finding.surface} ${clues.script}`];
  for (const member of members) {
    const [cause = [], ...others] = new Set(
      linksOf(member)
        .map((link) => causeOf.get(link))
        .filter((one) => !!one),
    );
    const joined = [...others.flat(), member];
    cause.push(...joined);
    for (const link of joined.flatMap(linksOf)) causeOf.set(link, cause);
  }
  for (const cause of new Set(causeOf.values())) {
    const [group] = cause.map(({ keys }) => keys[0]!).sort();
    for (const { finding } of cause) finding.group = group!;
  }
}
