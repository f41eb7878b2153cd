// Builds the probe and the launcher into build/Release, incrementally.
// usage: node scripts/build-native.mjs [folder that holds native/]
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

if (process.platform !== 'linux') {
  console.error(
    `The probe needs Linux. On ${process.platform}, run binding-fuzz with --no-probe --no-sandbox.`,
  );
  process.exit(0);
}

const nodeGyp = createRequire(import.meta.url).resolve('node-gyp/bin/node-gyp.js');
const prefix = dirname(dirname(process.execPath));
// Most installations of Node carry their headers, which saves node-gyp a download.
const headers = existsSync(join(prefix, 'include/node/common.gypi')) ? [`--nodedir=${prefix}`] : [];

const root = process.argv[2] ?? fileURLToPath(new URL('..', import.meta.url));
// Package managers compile any package that has a binding.gyp in its root, so none is shipped there.
cpSync(join(root, 'native/probe.gyp'), join(root, 'binding.gyp'), { preserveTimestamps: true });

// Flags in the environment are meant for the user's addon. A probe with a sanitizer would end the Node that loads it.
const env = { JOBS: 'max', ...process.env };
for (const name of ['CFLAGS', 'CXXFLAGS', 'CPPFLAGS', 'LDFLAGS']) delete env[name];
for (const name of ['CC', 'CXX', 'LINK']) env[name] &&= env[name].replace(/\s-fsanitize\S*/g, '');
env.PATH = [dirname(process.execPath), env.PATH].join(delimiter);

const { status } = spawnSync(
  process.execPath,
  [nodeGyp, 'configure', 'build', '--release', '--loglevel=error', ...headers],
  {
    cwd: root,
    env,
    // Standard output is left to the caller: `npm pack --json` and `binding-fuzz list --json` need it clean.
    stdio: ['ignore', 2, 2],
  },
);
process.exit(status ?? 1);
