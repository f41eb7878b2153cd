'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/pointers.node');
const addon = require(target);

const mixer = new addon.Mixer(24000, 2);
mixer.frames(0);
