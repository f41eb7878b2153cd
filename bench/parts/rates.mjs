// Calls a second.
import { rateOf, without } from '../support/binding-fuzz.mjs';
import { benchAddon } from '../support/places.mjs';
import { rivalRate } from '../support/rivals.mjs';
import { figure, median, overSeeds, percent, spread } from '../support/table.mjs';

const DETECTORS = ['guarded-arguments', 'guarded-heap', 'uninitialised', 'leaks'];

async function compare(title, contenders, yardstick, { seeds, wants }) {
  const runs = await overSeeds(seeds, wants(contenders));
  const rates = (name) => runs[name]?.map(({ rate }) => rate) ?? [];
  return {
    title,
    head: ['', 'Calls a second', `Against ${yardstick}`, 'Calls refused'],
    rows: Object.entries(runs).map(([name, each]) => [
      name,
      spread(rates(name)),
      `${figure(median(rates(name)) / median(rates(yardstick)))}×`,
      percent(median(each.map(({ refused }) => refused))),
    ]),
    data: runs,
  };
}

export function rate(options) {
  const [addon, { time }] = [benchAddon('cheap'), options];
  const contenders = {
    'binding-fuzz': (seed) => rateOf(addon, seed, time),
    'binding-fuzz, two jobs': (seed) => rateOf(addon, seed, time, ['--jobs', 2]),
    'Jazzer.js': (seed) => rivalRate('jazzer', addon, seed, time, { keepsDetectors: true }),
    'Jazzer.js, bug detectors off': (seed) => rivalRate('jazzer', addon, seed, time),
    'fast-check': (seed) => rivalRate('fast-check', addon, seed, time),
    'bare loop': (seed) => rivalRate('bare-loop', addon, seed, time),
  };
  return compare('A function of two numbers', contenders, 'Jazzer.js, bug detectors off', options);
}

export function detectors(options) {
  const lacking =
    (...names) =>
    (seed) =>
      rateOf(benchAddon('buffers'), seed, options.time, without(...names));
  const contenders = {
    'all detectors': lacking(),
    ...Object.fromEntries(DETECTORS.map((name) => [`without ${name}`, lacking(name)])),
    'no detector': lacking(...DETECTORS),
  };
  return compare('A function that takes a Buffer and allocates', contenders, 'no detector', options);
}
