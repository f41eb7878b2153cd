// Repeats one accepted call of each entry, with arguments and objects that are made once. No fuzzer can be faster.
const { readFileSync } = require('node:fs');
const { job, say, finish } = require('./job.cjs');

const ENTRY_MS = 20;
const BATCH = 16;

async function main() {
  const { createBuilder, resolveKey } = await import('../../dist/child/build.js');
  const { makeBytes } = await import('../../dist/child/bytes.js');
  const { invoke } = await import('../../dist/child/caller.js');
  const modules = [require(job.path)];
  const build = createBuilder({ modules, scratch: process.cwd(), bytes: makeBytes, runInner() {} });
  for (const event of ['uncaughtException', 'unhandledRejection']) process.on(event, () => {});

  function ready(call, scope) {
    const holder = build(call.holder, scope);
    const key = call.key && resolveKey(holder, call.key);
    const callee = key === undefined || ['get', 'set'].includes(call.access) ? holder : holder[key];
    const args = call.args.map((arg) => build(arg, scope));
    return () => invoke(call, callee, key, key === undefined ? undefined : holder, args);
  }

  function rateOf({ steps }) {
    const scope = { results: [], ended: false };
    for (const step of steps.slice(0, -1)) scope.results[step.id] = ready(step, scope)();
    const call = ready(steps.at(-1), scope);
    call();
    const began = performance.now();
    let calls = 0;
    for (; performance.now() - began < ENTRY_MS; calls += BATCH) for (let at = 0; at < BATCH; at++) call();
    return (1000 * calls) / (performance.now() - began);
  }

  const programs = JSON.parse(readFileSync('programs.json', 'utf8'));
  let measured;
  for (let at = job.from; at < programs.length; at++) {
    const { entry } = programs[at].steps.at(-1);
    if (entry === measured) continue;
    say(`at: ${at}`);
    try {
      say(`rate: ${at} ${rateOf(programs[at])}`);
      measured = entry;
    } catch {
      // A call that cannot be repeated has no rate.
    }
    await new Promise(setImmediate);
  }
  finish(`at: ${programs.length}`);
}

void main();
