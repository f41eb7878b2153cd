import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readReport } from '../src/report/read-report.js';
import { AMPLE_TIME, SEED, cli, entryOf, fuzz } from './support/cli.js';
import { ROOT, addonPath } from './support/fixtures.js';
import { blocks, found, mentions, read } from './support/manual.js';
import { runNode } from './support/process.js';
import { scratch } from './support/scratch.js';

const OUT = 'binding-fuzz-report';

test('the flags that the pages name exist, and on a command line are those of its own command', async () => {
  const FLAG = /(?<![\w-])(--[a-z][a-z-]*)/g;
  const OF_OTHER_PROGRAMS = ['--expose-gc', '--if-present', '--rm', '--save-dev', '--sync'];
  const help = async (...command: string[]) => (await cli([...command, '--help'])).stdout;
  const defined = (text: string) => found(text, /^ {2}(?:-\w, )?(--[a-z-]+)/gm);
  const main = await help();
  const flags = new Map([['', defined(main)]]);
  for (const command of found(main.split('Commands:')[1], /^ {2}(?!help)([a-z]+)/gm))
    flags.set(command, defined(await help(command)));

  const known = [...[...flags.values()].flat(), ...OF_OTHER_PROGRAMS];
  const benchOptions = found(read('bench/run.mjs'), /^\s*'?([a-z-]+)'?: \{ type: /gm).map((n) => `--${n}`);
  const generatorOptions = found(read('test/generated/run.ts'), /\.option\('(--[a-z-]+)/g);
  const ofTools = { 'docs/benchmarks.md': benchOptions, 'CONTRIBUTING.md': generatorOptions };
  const unknown = mentions(FLAG).filter(
    ([flag, page]) => !known.includes(flag) && !ofTools[page]?.includes(flag),
  );
  expect(unknown).toEqual([]);

  const misplaced = mentions(/(?:^|`|npx )binding-fuzz ([^`#\n]*)/gm).filter(([line]) => {
    const own = flags.get(line.split(' ')[0]) ?? flags.get('')!;
    return found(line, FLAG).some((flag) => !own.includes(flag));
  });
  expect(misplaced).toEqual([]);
});

/** The exports that the examples of config files speak of. A profile's name is not one to be guessed. */
const IMAGINED_API = `
  class Profile {}
  let isReady = false;
  const need = (condition, message) => { if (!condition) throw new TypeError(message); };
  module.exports = {
    async init() { isReady = true; },
    loadProfile: (name) => (need([...name].reverse().join('') === 'bgrs', 'no such profile'), new Profile()),
    applyProfile: (profile, count) => need(profile instanceof Profile, 'expected a Profile'),
    resize: (pixels, width) => need(isReady && pixels instanceof Uint8Array, 'cannot resize'),
    Decoder: class Decoder { row() {} },
    peek() {},
    debugDump() {},
    legacy: { decode() {} },
  };
  require('./build/Release/addon.node');`;

/** A user's package, with binding-fuzz installed. Its addon has two faults, which ../fixed has not. */
function project(files: Record<string, string> = {}): string {
  const packageFiles = (folder: string, binary: string) => ({
    [`${folder}/package.json`]: '{ "name": "addon", "version": "1.0.0" }',
    [`${folder}/index.js`]: "module.exports = require('./build/Release/addon.node');",
    [`${folder}/build/Release/addon.node`]: fs.readFileSync(addonPath(binary)),
  });
  const root = scratch({
    ...packageFiles('addon', 'codec'),
    ...packageFiles('fixed', 'codec_fixed'),
    ...Object.fromEntries(Object.entries(files).map(([name, text]) => [join('addon', name), text])),
  });
  const modules = join(root, 'addon/node_modules');
  fs.mkdirSync(modules);
  fs.symlinkSync(ROOT, join(modules, 'binding-fuzz'));
  fs.symlinkSync(join(ROOT, 'node_modules/fast-check'), join(modules, 'fast-check'));
  return join(root, 'addon');
}

/** The pages' budgets are for real addons. */
const BUDGET = { calls: 1500, time: AMPLE_TIME, seed: SEED, jobs: 1 };
const BUDGET_FLAGS = Object.entries(BUDGET).flatMap(([key, value]) => [`--${key}`, String(value)]);

describe.concurrent('commands', () => {
  /** Runs the page's commands in order, and gives each one's status. e2e/queue.test.ts has a Redis server. */
  async function follow(page: string): Promise<string> {
    const cwd = project();
    const lines = found(blocks(page, 'sh').join(''), /^npx binding-fuzz\b(?!.*--redis)(.*)/gm);
    const statuses: string[] = [];
    for (const line of lines) {
      const typed = line.replace('<id>', () => readReport(join(cwd, OUT)).findings[0].id);
      const words = execFileSync('sh', ['-c', `printf '%s\\n' ${typed}`], { encoding: 'utf8' });
      const args = words.split('\n').filter(Boolean);
      const command = /^[a-z]+$/.exec(args[0] ?? '')?.[0] ?? 'fuzz';
      const { status } = await cli(command === 'fuzz' ? [...args, ...BUDGET_FLAGS] : args, { cwd });
      statuses.push(`${command} ${status}`);
    }
    return statuses.join(', ');
  }

  test.for([
    ['README.md', 'list 0, fuzz 1, replay 1, init 0'],
    ['docs/guide.md', 'doctor 0, list 0, fuzz 1, replay 1, replay 0, fuzz 1, accept 0'],
    // The shards are green, since their findings have just been accepted.
    ['docs/ci.md', 'init 0, fuzz 1, accept 0, fuzz 0, fuzz 0, merge 0'],
  ])('of %s', async ([page, expected], { expect }) => {
    expect(await follow(page)).toBe(expected);
  });
});

describe.concurrent('config files', () => {
  async function reportUnder(page: string, files: Record<string, string> = {}, api = IMAGINED_API) {
    const [config] = blocks(page, 'js');
    const cwd = project({ 'binding-fuzz.config.mjs': config, 'index.js': api, ...files });
    return (await fuzz('.', BUDGET.calls, ['--surface', 'public'], { cwd })).report;
  }

  test("the guide's opens an entry that is unexercised without it", async () => {
    const without = await fuzz('.', BUDGET.calls, ['--surface', 'public'], {
      cwd: project({ 'index.js': IMAGINED_API }),
    });
    expect(entryOf(without.report, 'applyProfile').status).toBe('unexercised');
    expect(entryOf(await reportUnder('docs/guide.md'), 'applyProfile').status).toBe('passed');
  });

  test("the reference's does what it says", async () => {
    const { functions } = await reportUnder('docs/configuration.md', { 'test/data/empty': '' });
    expect(Object.fromEntries(functions.map((it) => [it.name, it.reason ?? it.status]))).toMatchObject({
      applyProfile: 'passed',
      resize: 'passed',
      'Decoder#row': 'passed',
      debugDump: '--skip',
      'legacy.decode': 'deprecated',
    });
  });

  test("the sandbox's opens its paths", async () => {
    const api = `
      const fs = require('node:fs');
      require('./build/Release/addon.node');
      exports.copy = () => fs.writeFileSync(__dirname + '/test-database/a', fs.readFileSync(__dirname + '/../models/a'));`;
    const report = await reportUnder('docs/sandbox.md', { '../models/a': 'a', 'test-database/a': '' }, api);
    expect(entryOf(report, 'copy').status).toBe('passed');
  });
});

test.concurrent("the library's examples print the findings, and turn saved ones into tests", async () => {
  const budget = JSON.stringify(BUDGET).slice(1, -1);
  const [script, tests] = blocks('docs/api.md', 'js').map((code) => code.replace(/time: '\w+'/, budget));
  const cwd = project({ 'script.mjs': script, 'addon.test.mjs': tests });
  expect(await runNode(['script.mjs'], { cwd })).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/addon\.blockCount\([^]*^\d+ calls$/m),
  });

  fs.cpSync(join(cwd, OUT, 'findings'), join(cwd, 'test/findings'), { recursive: true });
  const vitest = join(ROOT, 'node_modules/vitest/vitest.mjs');
  await runNode([vitest, 'run', '--reporter=json', '--outputFile=results.json'], { cwd });
  const [file] = JSON.parse(fs.readFileSync(join(cwd, 'results.json'), 'utf8')).testResults;
  expect(file.assertionResults).toEqual(
    expect.arrayContaining(
      [
        { title: 'add', status: 'passed' },
        { title: 'blockCount', status: 'failed' },
        {
          title: expect.stringContaining('blockCount: no arithmetic'),
          failureMessages: [expect.stringContaining('It recurs')],
        },
      ].map((result) => expect.objectContaining(result)),
    ),
  );
});
