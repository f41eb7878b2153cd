// node --expose-gc driver.cjs <addon> <body>, confined by the launcher, with a journal as descriptor 3.
// Runs the body of an async function with the memory detectors, and prints what it returns as JSON.
const { writeSync } = require('node:fs');
const { setImmediate } = require('node:timers/promises');
const probe = require('../../../../build/Release/binding_fuzz.node');
const { checkLeak } = require('../../../../dist/detect/checks/leaks/find-leak.js');
const guardedArguments = require('../../../../dist/detect/checks/guarded-arguments/child.js');
const guardedHeap = require('../../../../dist/detect/checks/guarded-heap/child.js');
const { checkUninitialised } = require('../../../../dist/detect/checks/uninitialised/compare-fills.js');
const { collector } = require('../../../../dist/child/waiter.js');

const [, , target, body] = process.argv;
probe.finishConfinement(false);
probe.mapJournal(3, 1 << 17);
probe.ownJournal(true);
probe.watchCrashes();
probe.hookNodeApi();
const pendingWork = probe.pendingWorkView();
// How many heap blocks the last look at the canaries found, and all programs before.
const blocks = { last: 0, total: 0 };
const counting = { ...probe, checkHeap: () => (blocks.last = probe.checkHeap()) };
const watchers = [guardedArguments.start({ probe }), guardedHeap.start({ probe: counting })];
const watcher = { detach: watchers[0].detach, guardedBlocks: () => blocks.total };
const addon = require(target);
probe.adoptModules();

async function collect() {
  await setImmediate();
  collector()();
  await setImmediate();
  await setImmediate();
}

/** Runs `calls` as one program. `bytes(length, more)` makes its next argument. */
async function program(watch, calls, ops = ['call']) {
  let position = 0;
  const bytes = (length, more) =>
    watchers[0].guard({ kind: 'bytes', view: 'Buffer', length, fill: '', ...more }, watch.bytes, position++);
  for (const each of watchers) each.beforeProgram?.({ steps: ops.map((op) => ({ op })), watch });
  try {
    return await calls(bytes);
  } catch (error) {
    return error.message;
  } finally {
    blocks.last = 0;
    for (const each of watchers) each.afterCall?.();
    for (const each of watchers) each.afterProgram?.();
    blocks.total += blocks.last;
  }
}

function trialOf(entry, makeArgs = () => [], call = (...args) => addon[entry](...args)) {
  async function run() {
    const args = makeArgs();
    try {
      return [{ entry, threw: false, result: await call(...args), args }];
    } catch (error) {
      return [{ entry, threw: true, result: error, args }];
    } finally {
      while (pendingWork[0] > 0) await setImmediate();
    }
  }
  return { run, collect };
}

/** Several calls as one program. */
function trialOfAll(...calls) {
  async function run(mark) {
    const outcomes = [];
    for (const call of calls) {
      mark?.(outcomes.length);
      outcomes.push(...(await trialOf(...call).run()));
    }
    mark?.(outcomes.length);
    return outcomes;
  }
  return { run, collect };
}

const scope = {
  ...{ addon, watcher, program, collect },
  leak: (...trial) => checkLeak(probe, trialOf(...trial), { isConfirming: true }),
  leakAmong: (...calls) => checkLeak(probe, trialOfAll(...calls)),
  uninitialised: (...trial) => checkUninitialised(probe, trialOf(...trial)),
};
new collect.constructor(...Object.keys(scope), body)(...Object.values(scope)).then((result) => {
  writeSync(1, JSON.stringify(result ?? null));
  probe.leave(0);
});
