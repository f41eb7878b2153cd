'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/half_filled.node');
const addon = require(target);

addon.decimate(Buffer.alloc(1));
