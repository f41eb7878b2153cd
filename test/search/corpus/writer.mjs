// Runs over and over on one corpus, adding a program each time, and prints how many it has saved.
import { writeSync } from 'node:fs';
import { z } from 'zod';
import { openCorpus } from '../../../dist/search/corpus/corpus.js';

const [dir, name, runs] = process.argv.slice(2);
for (let run = 1; run <= Number(runs); run++) {
  const corpus = openCorpus(dir, { name: 'addon', path: dir }, z.unknown());
  corpus.load();
  if (corpus.warnings.length > 0) throw new Error(corpus.warnings[0]);
  corpus.save(new Map([[`${name} ${run}`, { programs: [{ steps: [{ op: 'gc' }], repeat: run }] }]]));
  writeSync(1, `${run}\n`);
}
