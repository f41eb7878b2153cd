// What must go on working inside the sandbox.
const assert = require('node:assert');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const { Worker } = require('node:worker_threads');
const { sys } = require('./system.cjs');

// (func (export "f") (result i32) i32.const 7)
const WASM = Buffer.from('0061736d010000000105016000017f03020100070501016600000a0601040041070b', 'hex');

module.exports = {
  'work in scratch'({ scratch }) {
    fs.mkdirSync(`${scratch}/a/b`, { recursive: true });
    fs.writeFileSync(`${scratch}/a/b/one`, 'first');
    fs.renameSync(`${scratch}/a/b/one`, `${scratch}/a/b/two`);
    fs.truncateSync(`${scratch}/a/b/two`, 3);
    assert.equal(fs.readFileSync(`${scratch}/a/b/two`, 'utf8'), 'fir');
    fs.rmSync(`${scratch}/a`, { recursive: true });
  },
  'read what the policy names': (w) => assert.equal(fs.readFileSync(w.readable, 'utf8'), 'content'),
  'read /proc/self': () => assert.equal(parseInt(fs.readFileSync('/proc/self/stat', 'utf8')), sys('getpid')),
  'use the plain devices'() {
    fs.writeFileSync('/dev/null', 'x');
    for (const name of ['zero', 'urandom']) fs.readSync(fs.openSync(`/dev/${name}`, 'r'), Buffer.alloc(1));
  },
  'tell glibc from musl': () => fs.existsSync('/usr/bin/ldd') && fs.readFileSync('/usr/bin/ldd'),
  'ask about the machine': () => assert(os.cpus().length > 0 && os.totalmem() > 0),
  'work on the thread pool': (w) => fs.promises.writeFile(`${w.scratch}/async`, 'x'),
  'wait for a timer': () => new Promise((resolve) => setTimeout(resolve, 1)),
  async 'start a Worker'() {
    const worker = new Worker('require("worker_threads").parentPort.postMessage(7)', {
      eval: true,
      execArgv: [],
    });
    assert.deepEqual(await once(worker, 'message'), [7]);
  },
  'run wasm': () => assert.equal(new WebAssembly.Instance(new WebAssembly.Module(WASM)).exports.f(), 7),
  'talk over a socket pair'() {
    const pair = Buffer.alloc(8);
    sys('socketpair', 1, 1, 0, pair);
    fs.writeSync(pair.readInt32LE(0), 'x');
    assert.equal(fs.readSync(pair.readInt32LE(4), Buffer.alloc(1)), 1);
  },
  'signal itself': () => sys('kill', sys('getpid'), 0),
  'lower its own priority': () => sys('setpriority', 0, 0, 19),
};
