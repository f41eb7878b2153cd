'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/overruns.node');
const addon = require(target);

addon.countPairs(Buffer.alloc(1));
