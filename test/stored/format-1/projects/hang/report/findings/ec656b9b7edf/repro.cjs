'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/hang.node');
const addon = require(target);

addon.trailingZeros(0);
