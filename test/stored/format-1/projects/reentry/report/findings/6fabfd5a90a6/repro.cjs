'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/reentry.node');

function detach(view) {
  const buffer = view.buffer ?? view;
  if (buffer.byteLength > 0 || view !== buffer) structuredClone(buffer, { transfer: [buffer] });
  return view;
}

const ran = new Set();
const once = (key, steps) => ran.has(key) || (ran.add(key), steps());

const addon = require(target);

const bytes = Buffer.alloc(1);
addon.lastByte(bytes, () => { once(1, () => { detach(bytes); }); });
