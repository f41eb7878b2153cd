'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/pool.node');
const addon = require(target);

addon.splitAsync(0);
