'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/returned.node');
const addon = require(target);

const prepare = addon.prepare();
prepare.pages(0);
