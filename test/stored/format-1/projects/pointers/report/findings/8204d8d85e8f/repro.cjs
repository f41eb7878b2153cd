'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/pointers.node');
const addon = require(target);

addon.control(0, 0);
