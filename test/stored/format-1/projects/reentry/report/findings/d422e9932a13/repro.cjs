'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/reentry.node');

const ran = new Set();
const once = (key, steps) => ran.has(key) || (ran.add(key), steps());

const addon = require(target);

const bytes = Buffer.from(new ArrayBuffer(1, { maxByteLength: 18 }), 0, 1);
addon.lastByte(bytes, () => { once(1, () => { (bytes.buffer ?? bytes).resize(0); }); });
