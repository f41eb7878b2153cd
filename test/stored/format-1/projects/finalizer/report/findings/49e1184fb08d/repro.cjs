'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/finalizer.node');

require('node:v8').setFlagsFromString('--expose-gc');
const gc = require('node:vm').runInNewContext('gc');
const turn = () => new Promise(setImmediate);
const collect = () => turn().then(() => gc()).then(turn).then(turn);

async function main() {
  const addon = require(target);

  new addon.Logger(false);
  await collect();
}
main();
