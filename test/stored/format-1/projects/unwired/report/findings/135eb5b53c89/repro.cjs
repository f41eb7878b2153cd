'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/unwired.node');
const addon = require(target);

addon.version();
