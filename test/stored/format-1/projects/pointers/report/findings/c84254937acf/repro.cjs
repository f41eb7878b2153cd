'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/pointers.node');
const addon = require(target);

addon.lead(Buffer.alloc(0), 0);
