// npm run bench -- [part...] [options]. docs/benchmarks.md describes each part.
import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, release } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { BENCH, Missing } from './support/places.mjs';
import { build } from './support/prepare.mjs';
import { markdown } from './support/table.mjs';

/** The file of parts/ that holds each part. They import the product, so they load after it is built. */
const USUAL = {
  rate: 'rates',
  detectors: 'rates',
  start: 'latency',
  recovery: 'latency',
  scaling: 'growth',
  faults: 'faults',
  techniques: 'faults',
};
const EXTRA = {
  real: 'faults',
  realTechniques: 'faults',
  memory: 'growth',
  packages: 'packages',
  ceiling: 'ceiling',
  interfaces: 'interfaces',
  parser: 'parser',
};
const PARTS = { ...USUAL, ...EXTRA };

const USAGE = `npm run bench -- [part...] [--seeds 3] [--time SECONDS] [--tool NAME]... [--target NAME]...
                 [--addons DIR] [--against DIR] [--out FILE] [--no-build]
Parts: ${Object.keys(USUAL).join(', ')}; and only when named: ${Object.keys(EXTRA).join(', ')}.`;

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      seeds: { type: 'string', default: '3' },
      time: { type: 'string' },
      tool: { type: 'string', multiple: true },
      target: { type: 'string', multiple: true },
      addons: { type: 'string' },
      against: { type: 'string' },
      out: { type: 'string', default: join(BENCH, 'build/results.json') },
      'no-build': { type: 'boolean' },
    },
  });
  const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Missing(`There is no part named ${unknown}.\n${USAGE}`);
  const seeds = Number(values.seeds);
  const givenTime = values.time === undefined ? undefined : Number(values.time.replace(/s$/, ''));
  if (!(Number.isInteger(seeds) && seeds > 0 && (givenTime ?? 1) > 0))
    throw new Missing(`--seeds takes a count and --time a number of seconds.\n${USAGE}`);

  function wants(contenders) {
    const wanted = Object.entries(contenders).filter(([name]) => values.tool?.includes(name) ?? true);
    if (wanted.length > 0) return Object.fromEntries(wanted);
    throw new Missing(`--tool names none of: ${Object.keys(contenders).join('; ')}.`);
  }

  const parts = positionals.length > 0 ? positionals : Object.keys(USUAL);
  const [addons, against] = [values.addons, values.against].map((folder) => folder && resolve(folder));
  return { ...values, parts, seeds, givenTime, time: givenTime ?? 3, addons, against, wants };
}

async function main() {
  const options = readArguments();
  const machine = {
    cpu: cpus()[0]?.model,
    cores: availableParallelism(),
    kernel: release(),
    node: process.version,
    loadAtStart: loadavg()[0],
  };
  if (!options['no-build']) build();
  console.log(`${machine.cpu}, ${machine.cores} cores, Node ${machine.node}, ${options.seeds} seeds\n`);
  const results = { machine, seeds: options.seeds, time: options.time, parts: {} };
  mkdirSync(dirname(options.out), { recursive: true });
  for (const name of options.parts) {
    const measure = (await import(`./parts/${PARTS[name]}.mjs`))[name];
    results.parts[name] = await measure(options);
    console.log(markdown(results.parts[name]));
    writeFileSync(options.out, JSON.stringify(results, null, 2));
  }
  console.log(`Every measurement is in ${options.out}`);
}

await main().catch((error) => {
  const isUsage = error.code?.startsWith?.('ERR_PARSE_ARGS');
  if (!isUsage && !(error instanceof Missing)) throw error;
  console.error(isUsage ? `${error.message}\n${USAGE}` : error.message);
  process.exitCode = 2;
});
