'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/teardown.node');
const { Worker, isMainThread, parentPort } = require('node:worker_threads');
if (isMainThread) {
  const worker = new Worker(__filename);
  worker.on('message', () => worker.terminate());
} else {
  const addon = require(target);

  const watcher = new addon.Watcher();
  globalThis.alive = [watcher];
  parentPort.postMessage('done');
  setInterval(() => {}, 1000);
}
