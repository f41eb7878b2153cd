'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/returned.node');
async function main() {
  const addon = require(target);

  const session = await new Promise((resolve) => { const done = (...args) => resolve(args); addon.withSession(done); });
  addon.sessionQuota(session[0], 0);
}
main();
