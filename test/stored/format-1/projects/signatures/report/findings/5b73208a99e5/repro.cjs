'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/signatures.node');
const addon = require(target);

addon.schedule('', Buffer.alloc(0), false, 0n, [], () => {}, 0);
