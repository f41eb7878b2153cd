// The real packages on which speed is measured, and the two versions that are compared on them.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { ROOT } from './places.mjs';
import { lastRelease, realAddons } from './prepare.mjs';

/** With the way each is bound to JavaScript. */
const PACKAGES = {
  'bigint-buffer': 'Node-API in C',
  'opus-0.9.0': 'node-addon-api',
  'node-expat': 'NAN',
  secp256k1: 'node-addon-api',
  leveldown: 'Node-API in C++',
  lmdb: 'node-addon-api',
  'sodium-native': 'Node-API in C',
  'canvas-0.1.26': 'napi-rs',
};

export function chosenPackages({ target: only, addons }) {
  const known = createRequire(import.meta.url)('../targets/real.cjs');
  const folder = addons ?? realAddons();
  return Object.entries(PACKAGES)
    .filter(([name]) => only?.includes(name) ?? true)
    .map(([name, style]) => ({
      name,
      style,
      path: join(folder, 'node_modules', name),
      faults: known.find((target) => target.name === name)?.faults ?? [],
    }));
}

/** The folder of each version. */
export const versions = ({ against }) => ({ before: against ?? lastRelease(), now: ROOT });
