// Stands in for the command line, with the same arguments, and fuzzes through the library.
import { parseArgs } from 'node:util';
import { fuzz } from '../../dist/index.js';

const text = { type: 'string' };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: text, out: text, jobs: text, time: text },
});
await fuzz({ ...values, target: positionals[0], seed: Number(values.seed), jobs: Number(values.jobs) });
