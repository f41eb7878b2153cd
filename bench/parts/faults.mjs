// Which faults each tool finds, and how soon.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fuzz, without } from '../support/binding-fuzz.mjs';
import { faultClock } from '../support/known-faults.mjs';
import { realAddons } from '../support/prepare.mjs';
import { rivalFinds } from '../support/rivals.mjs';
import { figure, median, overSeeds, spread } from '../support/table.mjs';

const GUARDS = ['guarded-arguments', 'guarded-heap'];

/** One run for the whole addon, with no hint. It ends when every fault has been found. */
const ours = (args) => async (target, seed, time) => {
  const { seconds, look } = faultClock(target.faults);
  await fuzz(target.path, seed, ['--time', `${time}s`, ...args], (run) => {
    look(run);
    return !seconds.includes(undefined);
  });
  return seconds;
};

/** A run for each fault, with the whole time. */
const rival = (tool) => async (target, seed, time) => {
  const seconds = [];
  for (const fault of target.faults) {
    const canCall = tool !== 'null-call' || fault.entry;
    seconds.push(canCall ? await rivalFinds(tool, target, fault, seed, time) : undefined);
  }
  return seconds;
};

const RIVALS = {
  'Jazzer.js': rival('jazzer'),
  'fast-check': rival('fast-check'),
  'null call': rival('null-call'),
};
const ABLATIONS = {
  'without signatures': ours(without('signatures')),
  'without coverage': ours(without('coverage')),
  'without guards': ours(without(...GUARDS)),
};

async function compare(title, set, tools, { seeds, time, target: only, wants }, pathOf) {
  const targets = createRequire(import.meta.url)(`../targets/${set}.cjs`)
    .filter(({ name }) => only?.includes(name) ?? true)
    .map((target) => ({ set, path: pathOf?.(target.name), ...target }));
  const contenders = Object.entries({ 'binding-fuzz': ours([]), ...tools }).map(([name, finds]) => [
    name,
    async (seed) => {
      const seconds = [];
      for (const target of targets) seconds.push(...(await finds(target, seed, time)));
      return seconds;
    },
  ]);
  const runs = await overSeeds(seeds, wants(Object.fromEntries(contenders)));
  const faults = targets.flatMap(({ name, faults }) => faults.map((fault) => `${name}: ${fault.name}`));
  const cell = (times) => {
    const found = times.filter(Boolean);
    return found.length % seeds === 0
      ? figure(median(times))
      : `${figure(median(found))} (${found.length} of ${seeds})`;
  };
  const columns = Object.values(runs);
  return {
    title: `${title}: seconds to each fault, within ${time} s`,
    head: ['Fault', ...Object.keys(runs)],
    rows: [
      ...faults.map((fault, index) => [
        fault,
        ...columns.map((column) => cell(column.map((run) => run[index]))),
      ]),
      [
        `**Found, of ${faults.length}**`,
        ...columns.map((column) => spread(column.map((run) => run.filter(Boolean).length))),
      ],
    ],
    data: { faults, runs },
  };
}

const inFolder = (folder) => (name) => join(folder, 'node_modules', name);
const onReal = (title, tools) => (options) =>
  compare(
    title,
    'real',
    tools,
    { ...options, time: options.givenTime ?? 60 },
    inFolder(options.addons ?? realAddons()),
  );

export const faults = (options) => compare('Fixtures', 'fixtures', RIVALS, options);
export const techniques = (options) =>
  compare('Fixtures, with a technique off', 'fixtures', ABLATIONS, options);
export const real = onReal('Real addons', RIVALS);
export const realTechniques = onReal('Real addons, with a technique off', ABLATIONS);
