// node child.mjs <fresh | serve> <addon> <executor>
// A slice runs the file `job.js` of the working folder as a function's body, and prints its result as JSON.
import { readFileSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { mutateBytes } from '../../../dist/mutate/mutators/mutate-bytes.js';
import { startCoverage } from '../../../dist/child/coverage.js';

const [SHARED, CONTROL, JOURNAL] = [3, 4, 5];
const [, , mode, path, slot] = process.argv;
const require = createRequire(import.meta.url);
const probe = require('../../../build/Release/binding_fuzz.node');

probe.mapJournal(JOURNAL, 2 ** 20);
probe.ownJournal(true);
probe.watchCrashes();
const coverage = startCoverage(probe, SHARED, Number(slot));

function load() {
  const addon = require(path);
  probe.adoptModules();
  return addon;
}

if (mode === 'serve') {
  load();
  probe.serveForks(CONTROL);
  probe.awaitTurn();
}
coverage.sync();
const job = new Function('addon', 'coverage', 'mutateBytes', readFileSync('job.js', 'utf8'));
const value = job(load(), coverage, mutateBytes);
writeSync(1, JSON.stringify({ value, fresh: coverage.fresh[0] }));
probe.leave(0);
