// Gets confined in one of the ways that binding-fuzz uses, then tries actions and prints how each ended.
const { writeSync } = require('node:fs');
const { system, check, sys, wait } = require('./system.cjs');
const actions = { ...require('./forbidden.cjs'), ...require('./allowed.cjs'), ...require('./special.cjs') };

const { steps, policy, names, world } = JSON.parse(process.argv[2]);

const STEPS = {
  confine: () => system.confine(JSON.stringify(policy), false),
  confineServer: () => system.confine(JSON.stringify(policy), true),
  finish: () => system.finishConfinement(false),
  finishServer: () => system.finishConfinement(true),
  forbidFork: () => system.forbidFork(),
  // The parent only passes on how the child ended, as a shell would.
  fork() {
    const child = check(system.forkWorker());
    if (child === 0) return;
    const status = wait(child);
    sys('exit_group', status & 127 ? 128 + (status & 127) : status >> 8);
  },
};

async function main() {
  for (const step of steps) STEPS[step]();
  const results = {};
  for (const name of names) {
    try {
      results[name] = (await actions[name](world))?.value ?? 'ok';
    } catch (error) {
      results[name] = error.code ?? error.stack;
    }
  }
  writeSync(1, JSON.stringify(results));
}

// A forked Node cannot leave in the ordinary way.
main().then(
  () => sys('exit_group', 0),
  (error) => {
    writeSync(2, error.message);
    sys('exit_group', 1);
  },
);
