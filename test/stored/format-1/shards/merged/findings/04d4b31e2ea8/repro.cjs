'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/codec.node');
const addon = require(target);

addon.blockCount(0, 0);
