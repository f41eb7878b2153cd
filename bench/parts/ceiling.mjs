// How far the search is from a plain loop over the same entries of real packages.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fuzz } from '../support/binding-fuzz.mjs';
import { chosenPackages } from '../support/packages.mjs';
import { inScratch } from '../support/places.mjs';
import { plainRates } from '../support/rivals.mjs';
import { figure, median, overSeeds, spread } from '../support/table.mjs';

const isPlain = ({ steps }) => steps.every(({ op, wait, self }) => op === 'call' && !wait && !self);

/** The stored programs that do not wait, of the entries of the surface that have accepted a call. */
function programsIn(corpus, functions, surface) {
  const file = readdirSync(corpus, { recursive: true }).find((name) => /\/\d+-[\w-]+\.json$/.test(name));
  const { entries } = JSON.parse(readFileSync(join(corpus, file), 'utf8'));
  return functions.flatMap((entry) => {
    const { programs = [] } = entries.find(({ key }) => key === `${surface} ${entry.name}`) ?? {};
    const isWanted = entry.surface === surface && entry.accepted > 0;
    return isWanted ? programs.filter(isPlain).map((program) => ({ entry, program })) : [];
  });
}

function measure({ path }, seed, time) {
  return inScratch(async (corpus) => {
    const { report } = await fuzz(path, seed, ['--time', `${time}s`, '--corpus', corpus]);
    const { functions, environment } = report;
    const isNative = 2 * functions.filter(({ surface }) => surface === 'native').length > functions.length;
    const chosen = programsIn(corpus, functions, isNative ? 'native' : 'public');
    const rates = await plainRates(
      isNative ? environment.binaries[0].path : path,
      chosen.map(({ program }) => program),
    );
    const measured = chosen.flatMap(({ entry }, at) => (rates[at] ? { entry, rate: rates[at] } : []));
    const sharing = functions.filter(({ status }) => status !== 'skipped').length;
    return {
      entries: measured.length,
      fuzzed: median(measured.map(({ entry }) => entry.accepted)),
      plain: (median(measured.map(({ rate }) => rate)) * time) / sharing,
    };
  });
}

export async function ceiling(options) {
  const { seeds, givenTime: time = 20 } = options;
  const contenders = chosenPackages(options).map((one) => [one.name, (seed) => measure(one, seed, time)]);
  const runs = await overSeeds(seeds, Object.fromEntries(contenders));
  return {
    title: `Accepted calls of the median entry in ${time} s on one core`,
    head: ['Package', 'Entries', 'binding-fuzz', 'Plain loop', 'Times as many'],
    rows: Object.entries(runs).map(([name, each]) => [
      name,
      ...['entries', 'fuzzed', 'plain'].map((field) => spread(each.map((run) => run[field]))),
      figure(median(each.map(({ plain, fuzzed }) => plain / fuzzed))),
    ]),
    data: runs,
  };
}
