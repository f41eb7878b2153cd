import { joinChanges } from '../../../report/change.js';
import { regroup } from '../../../report/causes.js';
import { groupBy, type Group } from '../../../report/digest.js';
import { numberCauses } from '../../../report/rank.js';
import type { Finding, FunctionReport, Note, Report } from '../../../report/report.js';
import { labelOf, type Part } from './check.js';
import { OTHER_SHARD } from '../../../search/partition.js';

/** Of two verdicts on one entry, the earlier in this list stands. */
const STATUSES: FunctionReport['status'][] = ['failed', 'passed', 'unexercised', 'untested', 'skipped'];

const sum = <Item>(items: Item[], of: (item: Item) => number) =>
  items.reduce((total, item) => total + of(item), 0);
const union = (lists: string[][]) => [...new Set(lists.flat())];

function joinBy<Item>(
  items: Item[],
  keyOf: (item: Item) => string,
  join: (same: Group<Item>) => Item,
): Item[] {
  return [...groupBy(items, keyOf).values()].map(join);
}

/** What one shard proved holds for all: that a stored program hits it, or that the public API reaches it. */
function joinFinding(same: Group<Finding>): Finding {
  const shown =
    same.find(({ use }) => use === 'documented') ?? same.find(({ reach }) => reach === 'public') ?? same[0];
  const accepted = same.find(({ state }) => state === 'accepted');
  if (!accepted || shown.state === 'accepted') return shown;
  return Object.assign(shown, { state: accepted.state, acceptedBecause: accepted.acceptedBecause });
}

function joinEntry(same: Group<FunctionReport>, whyLeftOut: string): FunctionReport {
  const own = same.filter(({ reason }) => reason !== OTHER_SHARD);
  const [best] = own.sort((one, other) => STATUSES.indexOf(one.status) - STATUSES.indexOf(other.status));
  const findings = union(same.map((entry) => entry.findings));
  return {
    ...(best ?? { ...same[0], status: 'untested', reason: whyLeftOut }),
    ...(findings.length > 0 && { status: 'failed', reason: null }),
    calls: sum(same, ({ calls }) => calls),
    accepted: sum(same, ({ accepted }) => accepted),
    findings,
  };
}

function joinBaseline(reports: Report[]): Report['baseline'] {
  const sections = reports.flatMap(({ baseline }) => baseline ?? []);
  const entries = joinBy(
    sections.flatMap((section) => section.entries),
    ({ key }) => key,
    (same) => ({
      ...(same.find(({ state }) => state === 'still-there') ?? same[0]),
      findings: union(same.map(({ findings }) => findings)),
    }),
  );
  const isThere = new Set(entries.flatMap(({ state, key }) => (state === 'still-there' ? key : [])));
  const doubted = sections.flatMap(({ notSeen = [] }) => notSeen.filter(({ key }) => !isThere.has(key)));
  const notSeen = [...new Map(doubted.map((one) => [one.key, one])).values()];
  // One shard's doubt stands against another's "fixed".
  const sure = entries.filter(({ key }) => !notSeen.some((one) => one.key === key));
  return sections[0] && { file: sections[0].file, entries: sure, ...(notSeen.length > 0 && { notSeen }) };
}

function notesOn(parts: Part[], gaps: string[]): Note[] {
  const seeds = parts.map(({ report }) => report.seed);
  const messages =
    new Set(seeds).size > 1 ? [...gaps, `The seeds were, in order: ${seeds.join(', ')}.`] : gaps;
  return messages.map((message, at) => ({ id: `shards-${at + 1}`, kind: 'shards', function: null, message }));
}

/** A sentence for each shard that is missing or did not finish. */
export function gapsOf(parts: Group<Part>, missing: number[]): string[] {
  return [
    ...missing.map((index) => `shard ${index}/${parts[0].report.shard?.count} is missing.`),
    ...parts.filter(({ report }) => !report.complete).map((part) => `${labelOf(part)} did not finish.`),
  ];
}

/** The findings of the result are those very objects of the parts whose evidence goes with them. */
export function joinReports(parts: Group<Part>, missing: number[]): Report {
  const reports = parts.map(({ report }) => report);
  // Shards reach many of the same blocks, so their coverage does not add up.
  const first = { ...parts[0].report, shard: undefined, coverage: undefined };
  const gaps = gapsOf(parts, missing);
  const whyLeftOut = `its shard ${missing.length > 0 ? 'is missing' : 'did not come across it'}`;
  const all = <Item>(of: (report: Report) => Item[]) => reports.flatMap(of);
  const findings = joinBy(
    all((report) => report.findings),
    ({ id }) => id,
    joinFinding,
  );
  regroup(findings);
  const unexamined = sum(reports, (report) => report.unexamined ?? 0);
  const notes = [...notesOn(parts, gaps), ...all((report) => report.notes)];
  return {
    ...first,
    complete: gaps.length === 0,
    environment: {
      ...first.environment,
      binaries: joinBy(
        all((report) => report.environment.binaries),
        ({ sha256 }) => sha256,
        ([one]) => one,
      ),
    },
    totals: {
      calls: sum(reports, ({ totals }) => totals.calls),
      accepted: sum(reports, ({ totals }) => totals.accepted),
      searchSeconds: Math.max(...reports.map(({ totals }) => totals.searchSeconds)),
    },
    functions: joinBy(
      all((report) => report.functions),
      ({ surface, name }) => `${surface} ${name}`,
      (same) => joinEntry(same, whyLeftOut),
    ),
    findings: numberCauses(findings),
    unexamined: unexamined > 0 ? unexamined : undefined,
    notes: joinBy(
      notes,
      ({ id }) => id,
      ([note]) => note,
    ),
    change: joinChanges(reports.flatMap(({ change }) => change ?? [])),
    baseline: joinBaseline(reports),
  };
}
