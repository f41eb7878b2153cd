'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/signatures.node');
const addon = require(target);

addon.parseHeader(Buffer.alloc(37), 0);
