// This version beside an earlier one, on real packages and on every core.
import { availableParallelism } from 'node:os';
import { fuzz } from '../support/binding-fuzz.mjs';
import { SHARES, withShares } from '../support/cpu-shares.mjs';
import { faultClock } from '../support/known-faults.mjs';
import { chosenPackages, versions } from '../support/packages.mjs';
import { figure, median, overSeeds, quantile } from '../support/table.mjs';

const LARGE = 50;

const keyOf = ({ surface, name }) => `${surface} ${name}`;

async function measure({ path, faults }, root, seed, time) {
  const clock = faultClock(faults);
  const args = ['--time', `${time}s`, '--jobs', availableParallelism()];
  const { report, seconds, shares } = await withShares((under) =>
    fuzz(path, seed, args, (run) => void clock.look(run), { root, under }),
  );
  const entries = report.functions.filter(({ status }) => status !== 'skipped');
  return {
    seconds,
    shares,
    calls: report.totals.calls,
    accepted: Object.fromEntries(entries.map((entry) => [keyOf(entry), entry.accepted])),
    withBlocks: entries.filter(({ blocks }) => blocks > 0).map(keyOf),
    blocks: report.coverage.blocks,
    timeline: report.coverage.timeline,
    faults: clock.seconds,
    causes: new Set(report.findings.map(({ group }) => group)).size,
    unexamined: report.notes.filter(({ kind }) => kind === 'budget').length,
  };
}

/** Those that every run lists, and that were the first to reach some block in one run at least. */
function nativeEntries(runs) {
  const withBlocks = new Set(runs.flatMap((run) => run.withBlocks));
  return [...withBlocks].filter((key) => runs.every(({ accepted }) => key in accepted));
}

function summarise({ before, now }, time) {
  const native = nativeEntries([...before, ...now]);
  const both = (read) => [before, now].map((runs) => median(runs.map(read)));
  const blocks = both((run) => run.blocks);
  return {
    entries: median(now.map(({ accepted }) => Object.keys(accepted).length)),
    native: native.length,
    accepted: both(({ accepted }) => median(native.map((key) => accepted[key]))),
    blocks,
    catchUp: median(now.map(({ timeline }) => timeline.find((point) => point.blocks >= blocks[0])?.seconds)),
    length: both(({ seconds }) => seconds / time),
    shares: SHARES.map((_, at) => both(({ shares }) => shares && 100 * shares[at])),
    causes: both((run) => run.causes),
    unexamined: both((run) => run.unexamined),
    faults: now[0].faults.map((_, index) => both((run) => run.faults[index])),
  };
}

const change = ([before, now]) => `${figure(before)} → ${figure(now)}`;
const ratio = ([before, now]) => now / Math.max(1, before);

/** With an even number of packages it lies between two, and neither is favoured. */
function middleOf(packages, read) {
  const values = packages.map(read);
  return (median(values) + quantile(values, 0.5 - 1e-9)) / 2;
}

export async function packages(options) {
  const { seeds, givenTime: time = 60 } = options;
  const results = [];
  for (const target of chosenPackages(options)) {
    const contenders = Object.entries(versions(options)).map(([name, root]) => [
      name,
      (seed) => measure(target, root, seed, time),
    ]);
    const runs = await overSeeds(seeds, Object.fromEntries(contenders));
    results.push({ name: target.name, style: target.style, ...summarise(runs, time), runs });
    console.error(`Measured ${target.name}.`);
  }
  const large = results.filter(({ entries }) => entries >= LARGE);
  const middle = (some, read) => figure(middleOf(some, read));
  return {
    title: `Real packages with ${time} s of search: before → now`,
    head: [
      'Package',
      'Entries (native)',
      'Accepted calls of the median native entry',
      'Blocks',
      'Seconds to the earlier blocks',
      'Length of the run, over its search',
      'Causes',
      'Notes of unexamined crashes',
      'Seconds to each known fault',
      `Percent of the processor: ${SHARES.join('; ')}`,
    ],
    rows: [
      ...results.map((one) => [
        `${one.name} (${one.style})`,
        `${one.entries} (${one.native})`,
        change(one.accepted),
        change(one.blocks),
        figure(one.catchUp),
        change(one.length),
        change(one.causes),
        change(one.unexamined),
        one.faults.map(change).join('; '),
        one.shares.map(change).join('; '),
      ]),
      [
        '**Median package**',
        '',
        `${middle(large, (one) => ratio(one.accepted))} times, of those with ${LARGE} entries or more`,
        `${middle(results, (one) => ratio(one.blocks))} times`,
        middle(results, (one) => one.catchUp),
        change([0, 1].map((side) => middleOf(results, ({ length }) => length[side]))),
        '',
        '',
        '',
        SHARES.map((_, at) =>
          change([0, 1].map((side) => middleOf(results, ({ shares }) => shares[at][side]))),
        ).join('; '),
      ],
    ],
    data: results,
  };
}
