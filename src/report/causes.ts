// Joins findings into causes by the code that they share, so that a cause is what one fix removes.
import { compareText } from './rank.js';
import type { Clues, Finding } from './report.js';

const overlap = (some: string[], others: string[]) => some.some((one) => others.includes(one));

/** A finding without keys struck where no guard stood, and then its place is all that is known. */
export function shareCode(one: Clues, other: Clues): boolean {
  const isVague = one.keys.length === 0 || other.keys.length === 0;
  return isVague ? overlap(one.places, other.places) : overlap(one.keys, other.keys);
}

/** Sets the `group` of each finding that has clues. The order of the findings plays no part. */
export function regroup(findings: Finding[]): void {
  const members = findings
    .flatMap((finding) => (finding.clues ? { finding, ...finding.clues } : []))
    .sort(
      (one, other) =>
        Number(one.keys.length === 0) - Number(other.keys.length === 0) ||
        compareText(one.finding.id, other.finding.id),
    );
  const keyAt = new Map<string, string>();
  for (const member of members) {
    const { places, finding } = member;
    // It goes with one that struck in the same place, and never joins two causes.
    if (member.keys.length === 0)
      member.keys = [places.map((place) => keyAt.get(place)).find(Boolean) ?? places[0] ?? finding.id];
    for (const place of places) if (!keyAt.has(place)) keyAt.set(place, member.keys[0]!);
  }

  const causeOf = new Map<string, typeof members>();
  for (const member of members) {
    const [cause = [], ...others] = new Set(
      member.keys.map((key) => causeOf.get(key)).filter((one) => !!one),
    );
    const joined = [...others.flat(), member];
    cause.push(...joined);
    for (const key of joined.flatMap(({ keys }) => keys)) causeOf.set(key, cause);
  }
  for (const cause of new Set(causeOf.values())) {
    const [group] = cause.map(({ keys }) => keys[0]!).sort();
    for (const { finding } of cause) finding.group = group!;
  }
}
