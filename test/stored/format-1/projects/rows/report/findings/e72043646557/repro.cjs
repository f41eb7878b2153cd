'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/rows.node');
const addon = require(target);

addon.rowWeight(1);
