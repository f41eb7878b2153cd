'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/layers.node');
const addon = require(target);

addon.leadingDigits();
