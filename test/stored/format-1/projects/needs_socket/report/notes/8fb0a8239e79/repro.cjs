'use strict';
const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? '/project/needs_socket.node');
const addon = require(target);

addon.hasNetwork();
