'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/guarded');
const addon = require(`${target}/addon.node`);

addon.blockCount(0, 0);
