#!/usr/bin/env node
import { createRequire } from 'node:module';

// Node loads a graph of ES modules a quarter faster through require.
const require = createRequire(import.meta.url);
const { main } = require('./cli/main.js') as typeof import('./cli/main.js');

await main(process.argv.slice(2), () => {
  require('./campaign/fuzz.js');
  return import('./index.js');
});
