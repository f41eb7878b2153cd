'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/crashes.node');
const addon = require(target);

addon.reserve(-1);
