'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/leaky.node');
const addon = require(target);

addon.workerCount();
