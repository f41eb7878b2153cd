// The command line over a library that plays back the file in $SCRIPT, to reach what real runs rarely do.
import { once } from 'node:events';
import fs from 'node:fs';
import { failsRun } from '../../../dist/triage/baseline/fails-run.js';
import { main } from '../../../dist/commands/cli/main.js';
import { UsageError } from '../../../dist/support/usage-error.js';

const { events = [], result, then } = JSON.parse(fs.readFileSync(process.env.SCRIPT, 'utf8'));

async function play(options, control) {
  fs.writeFileSync(`${process.env.SCRIPT}.options`, JSON.stringify(options));
  for (const event of events) control.onEvent(event);
  if (then === 'refuse') throw new UsageError('No such \x1b[2Jtarget.');
  if (then === 'throw') throw new TypeError('a bug');
  if (then === 'throw later') setTimeout(() => Promise.reject(new TypeError('a bug')));
  if (then === 'await abort' || then === 'ignore abort') setInterval(() => {}, 1000);
  if (then === 'await abort') await once(control.signal, 'abort');
  else if (then) await new Promise(() => {});
  return result;
}

await main(process.argv.slice(2), async () => ({
  fuzz: async (options, control) => {
    const { report, evidence } = await play(options, control);
    const failed = failsRun(report, options.failOn ?? []);
    return {
      report,
      evidence: new Map(evidence),
      out: 'out',
      failed,
      quiet: options.quiet ?? events[0].quiet ?? false,
    };
  },
  list: play,
  work: play,
  replay: (path, options) => play({ path, ...options }),
}));
