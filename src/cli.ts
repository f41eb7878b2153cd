#!/usr/bin/env node
import { createRequire } from 'node:module';

const { main } = createRequire(import.meta.url)(
  './bundled/cli.cjs',
) as typeof import('./commands/cli/main.js');

await main(process.argv.slice(2));
