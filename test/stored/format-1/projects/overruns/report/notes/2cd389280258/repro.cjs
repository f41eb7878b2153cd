'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/overruns.node');
const addon = require(target);

addon.sumDeltas(Buffer.from(new ArrayBuffer(1, { maxByteLength: 18 }), 0, 1));
