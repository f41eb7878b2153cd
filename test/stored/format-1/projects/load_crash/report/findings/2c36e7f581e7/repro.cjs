'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/load_crash.node');
const addon = require(target);

