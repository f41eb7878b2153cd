'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/handles.node');
const addon = require(target);

const stream = addon.openStream();
addon.closeStream(stream);
addon.codecInitial(stream);
