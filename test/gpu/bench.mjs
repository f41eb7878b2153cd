import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FAULTY, FIXED, fuzz, newFolder } from './harness.mjs';

const BARE_LOOP = `
  const { increment } = require(process.argv[1]);
  increment(1);
  let calls = 0;
  for (const start = performance.now(); performance.now() - start < 2000; calls++) increment(1);
  calls / 2`;

/** Launches a second: in a bare loop, and under the fuzzer. A refused call launches nothing and does not count. */
export function launchRates() {
  const bare = Number(execFileSync(process.execPath, ['-p', BARE_LOOP, FIXED]));
  const { totals } = fuzz(FIXED, '--only', 'increment', '--time', '20s').report;
  return { bare, fuzzed: totals.accepted / totals.searchSeconds };
}

const ENTRIES = 8;

/** Each entry notes the time and faults. There are several, since the search avoids a fault that it knows. */
const faultingPackage = (log) => `
  const addon = require('./kernels.node');
  for (let index = 0; index < ${ENTRIES}; index++) {
    exports['fault' + index] = () => {
      require('node:fs').appendFileSync(${JSON.stringify(log)}, index + ' ' + Date.now() + '\\n');
      addon.lookup(5);
    };
  }`;

/** The median of the seconds from a call that poisons the context to the search's next call. */
export function stickyFaultSeconds() {
  const [target, writable] = [newFolder(), newFolder()];
  const [log, config] = [join(writable, 'calls'), join(target, 'config.json')];
  copyFileSync(FAULTY, join(target, 'kernels.node'));
  writeFileSync(join(target, 'package.json'), JSON.stringify({ name: 'faulting', main: 'index.cjs' }));
  writeFileSync(join(target, 'index.cjs'), faultingPackage(log));
  writeFileSync(config, JSON.stringify({ allow: { write: [writable] } }));
  fuzz(target, '--config', config, '--surface', 'public', '--time', '5s');

  const calls = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' ').map(Number));
  const firsts = calls.flatMap(([entry], at) =>
    calls.findIndex(([each]) => each === entry) === at ? [at] : [],
  );
  const gaps = firsts.slice(1).map((at) => (calls[at][1] - calls[at - 1][1]) / 1000);
  return gaps.sort((one, other) => one - other)[gaps.length >> 1];
}
