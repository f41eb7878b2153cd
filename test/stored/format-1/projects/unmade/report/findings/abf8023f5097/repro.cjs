'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/unmade.node');
const addon = require(target);

const font = new addon.Font();
font.lineHeight();
