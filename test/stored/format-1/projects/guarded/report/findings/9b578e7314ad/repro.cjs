'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/guarded');
const addon = require(`${target}/index.cjs`);

addon.windowFor(-1);
