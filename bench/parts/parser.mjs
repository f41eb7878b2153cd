// binding-fuzz on node-expat's JavaScript API, beside libFuzzer with a harness on the same libexpat. One core each.
import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { HTML, SVG, XML } from '../../dist/search/formats/markup.js';
import { fuzz } from '../support/binding-fuzz.mjs';
import { chosenPackages } from '../support/packages.mjs';
import { BENCH, ROOT, inScratch } from '../support/places.mjs';
import { runWith } from '../support/prepare.mjs';
import { runConfined } from '../support/rivals.mjs';
import { median, overSeeds, percent, spread } from '../support/table.mjs';

const SOURCES = ['xmlparse.c', 'xmltok.c', 'xmlrole.c'];
/** The second has the feedback that breakpoints give, so the two show what edges, counts and compares would add. */
const SETTINGS = {
  libFuzzer: { compile: ['-fsanitize=fuzzer'], options: [] },
  'libFuzzer, blocks seen once': {
    compile: ['-fsanitize-coverage=bb,inline-8bit-counters,pc-table,trace-cmp'],
    options: ['-use_counters=0'],
  },
};

const clang = (cwd, ...args) => runWith(cwd, 'clang', args);

/** A copy whose libexpat has debug information, by which a report tells its blocks from those of the binding. */
function withLines(installed, copy) {
  cpSync(installed, copy, { recursive: true });
  for (const name of ['bindings', 'file-uri-to-path', 'nan']) {
    const from = dirname(createRequire(join(installed, 'package.json')).resolve(`${name}/package.json`));
    if (!from.startsWith(installed)) cpSync(from, join(copy, 'node_modules', name), { recursive: true });
  }
  const nodeGyp = join(ROOT, 'node_modules/node-gyp/bin/node-gyp.js');
  const headers = `--nodedir=${dirname(dirname(process.execPath))}`;
  runWith(copy, process.execPath, [nodeGyp, 'rebuild', headers], { CFLAGS: '-g' });
  return copy;
}

function compile(expat, folder, flags) {
  const root = join(expat, 'deps/libexpat');
  const sources = [...SOURCES.map((name) => join(root, 'lib', name)), join(BENCH, 'rivals/expat-harness.c')];
  mkdirSync(folder);
  clang(
    folder,
    '-c',
    '-O2',
    '-w',
    '-DHAVE_EXPAT_CONFIG_H',
    `-I${root}`,
    `-I${root}/lib`,
    ...flags,
    ...sources,
  );
  clang(folder, '-fsanitize=fuzzer', ...readdirSync(folder), '-o', 'harness');
  return join(folder, 'harness');
}

const expatBlocks = ({ coverage }) =>
  coverage.binaries
    .flatMap(({ files = [] }) => files)
    .filter(({ file }) => file.includes('libexpat'))
    .reduce((sum, { reached }) => sum + reached, 0);

/** A package that parses the inputs as it loads has them counted in the same binary, and by the same breakpoints. */
function blocksOfInputs(expat, inputs) {
  return inScratch(async (folder) => {
    const script = `const { Parser } = require('./expat.node');
for (const input of require('./inputs.json'))
  Object.assign(new Parser(), { emit() {} }).parse(Buffer.from(input, 'hex'), true);
exports.make = () => void new Parser();`;
    writeFileSync(join(folder, 'index.js'), script);
    writeFileSync(join(folder, 'inputs.json'), JSON.stringify(inputs));
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ name: 'inputs', version: '1.0.0' }));
    copyFileSync(join(expat, 'build/Release/node_expat.node'), join(folder, 'expat.node'));
    return expatBlocks((await fuzz(folder, 1, ['--calls', 20, '--surface', 'public'])).report);
  });
}

function withLibFuzzer(expat, harness, flags, seed, time) {
  return inScratch(async (cwd) => {
    const corpus = join(cwd, 'corpus');
    mkdirSync(corpus);
    [XML, SVG, HTML]
      .flatMap(({ samples }) => samples)
      .forEach((text, at) => writeFileSync(join(corpus, `seed-${at}`), text));
    const args = [corpus, `-seed=${seed}`, `-max_total_time=${time}`, '-print_final_stats=1', ...flags];
    const output = await runConfined(harness, args, cwd);
    const calls = /number_of_executed_units: (\d+)/.exec(output)?.[1];
    if (!calls) throw new Error(`libFuzzer did not run:\n${output}`);
    const inputs = readdirSync(corpus).map((name) => readFileSync(join(corpus, name), 'hex'));
    return { rate: calls / time, blocks: await blocksOfInputs(expat, inputs) };
  });
}

async function withBindingFuzz(expat, seed, time) {
  const { report } = await fuzz(expat, seed, ['--time', `${time}s`, '--surface', 'public']);
  return { rate: report.totals.calls / report.totals.searchSeconds, blocks: expatBlocks(report) };
}

export function parser(options) {
  const { seeds, givenTime: time = 30, wants } = options;
  const [{ path }] = chosenPackages({ ...options, target: ['node-expat'] });
  return inScratch(async (folder) => {
    const expat = withLines(path, join(folder, 'node-expat'));
    const rivals = Object.entries(SETTINGS).map(([name, { compile: flags, options: given }], at) => {
      let harness;
      return [
        name,
        (seed) =>
          withLibFuzzer(expat, (harness ??= compile(expat, join(folder, `${at}`), flags)), given, seed, time),
      ];
    });
    const contenders = {
      ...Object.fromEntries(rivals),
      'binding-fuzz': (seed) => withBindingFuzz(expat, seed, time),
    };
    const runs = await overSeeds(seeds, wants(contenders));
    const blocksOf = (each = []) => each.map(({ blocks }) => blocks);
    return {
      title: `libexpat with ${time} s of search on one core`,
      head: ['', 'Blocks of libexpat', "Share of libFuzzer's", 'Calls a second'],
      rows: Object.entries(runs).map(([name, each]) => [
        name,
        spread(blocksOf(each)),
        percent(median(blocksOf(each)) / median(blocksOf(runs.libFuzzer))),
        spread(each.map(({ rate }) => rate)),
      ]),
      data: runs,
    };
  });
}
