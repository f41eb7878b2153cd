// The same search through the command line, the library and the queue, each with two executors.
import { join } from 'node:path';
import { fuzz } from '../support/binding-fuzz.mjs';
import { chosenPackages } from '../support/packages.mjs';
import { BENCH } from '../support/places.mjs';
import { withQueue } from '../support/queue.mjs';
import { median, overSeeds, spread } from '../support/table.mjs';

/** A small surface and a large one. */
const USUAL = ['secp256k1', 'sodium-native'];

const WAYS = {
  'command line': (path, seed, args) => fuzz(path, seed, [...args, '--jobs', 2]),
  library: (path, seed, args) =>
    fuzz(path, seed, [...args, '--jobs', 2], undefined, {
      script: join(BENCH, 'support/through-library.mjs'),
    }),
  queue: (path, seed, args) => withQueue(path, (url) => fuzz(path, seed, [...args, '--redis', url])),
};

function figuresOf({ report: { totals, functions, coverage }, seconds }, time) {
  const accepted = median(functions.flatMap((entry) => entry.accepted || []));
  return { rate: totals.calls / time, accepted, blocks: coverage.blocks, length: seconds / time };
}

export async function interfaces(options) {
  const { seeds, givenTime: time = 10, target = USUAL, wants } = options;
  const contenders = chosenPackages({ ...options, target }).flatMap(({ name, path }) =>
    Object.entries(wants(WAYS)).map(([way, run]) => [
      `${name}, ${way}`,
      async (seed) => figuresOf(await run(path, seed, ['--time', `${time}s`]), time),
    ]),
  );
  const runs = await overSeeds(seeds, Object.fromEntries(contenders));
  return {
    title: `Each interface, with ${time} s of search`,
    head: ['', 'Calls a second', 'Accepted calls of the median entry', 'Blocks', 'Length, over `--time`'],
    rows: Object.entries(runs).map(([name, each]) => [
      name,
      ...['rate', 'accepted', 'blocks', 'length'].map((field) => spread(each.map((run) => run[field]))),
    ]),
    data: runs,
  };
}
