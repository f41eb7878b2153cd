'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/reentry.node');

const ran = new Set();
const once = (key, steps) => ran.has(key) || (ran.add(key), steps());

const addon = require(target);

const list = new addon.List();
list.forEach(() => { once(2, () => { try { list.clear(1n); } catch {} }); });
