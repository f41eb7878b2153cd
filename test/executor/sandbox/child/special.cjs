// Actions that have a test of their own. One that returns `{ value }` reports it.
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { system, check, sys, wait } = require('./system.cjs');

const SIGKILL = 9;
const sleep = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
const read = (name) => fs.readFileSync(`/proc/self/${name}`, 'utf8');

function sleepingWorker() {
  const pid = check(system.forkWorker());
  if (pid === 0) sleep();
  return pid;
}

/** The errno with which `action` failed in a new worker, or 0. */
function inWorker(action) {
  const pid = check(system.forkWorker());
  if (pid > 0) return wait(pid) >> 8;
  system.forbidFork();
  try {
    action();
    sys('exit_group', 0);
  } catch (error) {
    sys('exit_group', require('node:os').constants.errno[error.code]);
  }
}

module.exports = {
  abort: () => system.abortOnThread(),
  setpgid: () => sys('setpgid', 0, 0),
  'signal the process group': () => sys('kill', 0, 0),
  'signal the parent': () => sys('kill', sys('getppid'), 0),
  'signal a sibling'() {
    const sibling = sleepingWorker();
    return { value: inWorker(() => sys('kill', sibling, 0)) };
  },
  'end a worker'() {
    const [first, second] = [sleepingWorker(), sleepingWorker()];
    sys(434, first, 0);
    sys('kill', first, SIGKILL);
    sys('tgkill', second, second, SIGKILL);
    return { value: [wait(first), wait(second)] };
  },
  'fork a worker': () => ({ value: inWorker(() => {}) }),
  'write past 256 MiB': (w) => fs.writeSync(fs.openSync(`${w.scratch}/sparse`, 'w'), 'x', 256 * 2 ** 20),
  'rename across folders'({ scratch }) {
    fs.writeFileSync(`${scratch}/one`, '');
    fs.renameSync(`${scratch}/one`, `${scratch}/mount/one`);
  },
  listen: (w) => once(net.createServer().listen(`${w.scratch}/socket`), 'listening').then(() => {}),
  describe: () => ({
    value: {
      limits: read('limits'),
      oomScore: Number(read('oom_score_adj')),
      threads: fs.readdirSync('/proc/self/task').map((thread) => read(`task/${thread}/status`)),
    },
  }),
  'sleep for good'() {
    fs.writeSync(1, String(sys('getpid')));
    sleep();
  },
};
