'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/returned.node');
async function main() {
  const addon = require(target);

  const channel = await addon.openChannel();
  addon.channelWindow(channel, 0);
}
main();
