// Judges the product on many generated addons. The folders of those with a wrong verdict are kept.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { inParallel } from '../../src/support/in-parallel.js';
import { CALLS, judge, type Judgement, type WrongVerdict } from './judge.js';
import { ROOT } from './project.js';

const MOST_CAUSES_EACH = 1.1;

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

const { from, count, calls, jobs, cli } = new Command('npm run test:generated --')
  .option('--from <seed>', 'the first seed', positive, 1)
  .option('--count <n>', 'how many addons', positive, 20)
  .option('--calls <n>', 'the budget of each run', positive, CALLS)
  .option('--jobs <n>', 'addons at once', positive, 2)
  .option('--cli <path>', 'the product to judge', join(ROOT, 'dist/cli.js'))
  .parse()
  .opts<{ from: number; count: number; calls: number; jobs: number; cli: string }>();

const seeds = Array.from({ length: count }, (_, at) => from + at);
const judgements: Judgement[] = [];

await inParallel(seeds, jobs, async (seed) => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), `generated-${seed}-`)));
  try {
    const judgement = await judge(seed, folder, resolve(cli), calls);
    judgements.push(judgement);
    for (const { type, text } of judgement.wrong) console.log(`seed ${seed}, ${type}: ${text}  ${folder}`);
    if (judgement.wrong.length === 0) rmSync(folder, { recursive: true });
  } catch (error) {
    console.log(`seed ${seed}, not judged: ${(error as Error).message}  ${folder}`);
  }
});

const sum = (numbers: number[]) => numbers.reduce((all, one) => all + one, 0);
const total = (type: WrongVerdict['type']) =>
  judgements.flatMap(({ wrong }) => wrong).filter((one) => one.type === type).length;
const causes = judgements.flatMap((judgement) => judgement.causes);
const causesEach = sum(causes) / Math.max(1, causes.length);
console.log(`
addons judged                  ${judgements.length} of ${count}
mistakes planted               ${sum(judgements.map(({ planted }) => planted))}
mistakes met                   ${sum(judgements.map(({ met }) => met))}
false reds                     ${total('false red')}
false greens                   ${total('false green')}
causes that hold two mistakes  ${total('mixed cause')}
causes for each mistake        ${causesEach.toFixed(2)}`);

const faults = count - judgements.length + total('false red') + total('false green') + total('mixed cause');
process.exitCode = Number(faults > 0 || causesEach > MOST_CAUSES_EACH);
