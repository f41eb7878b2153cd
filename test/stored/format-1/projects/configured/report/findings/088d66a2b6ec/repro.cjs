'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/configured.node');
async function main() {
  const addon = require(target);
  const config = await import(require('node:url').pathToFileURL('/project/binding-fuzz.config.mjs')).then((loaded) => loaded.default?.default ?? loaded.default ?? loaded);
  await config.setup(addon);

  const profile = await config.factories.profile(addon);
  addon.applyProfile(profile, 0);
}
main();
