// Joins the modules of each process that must start fast. Node loads one file several times sooner than a hundred.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const inDist = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));
/** As deep in dist/ as the modules that it joins, so that their relative paths hold. */
const dir = inDist('bundled');
const childHalves = readdirSync(inDist('detect/checks'))
  .map((name) => [`check-${name}`, `detect/checks/${name}/child.js`])
  .filter(([, entry]) => existsSync(inDist(entry)));
const ENTRIES = {
  cli: 'commands/cli/main.js',
  child: 'child/main.js',
  'script-preload': 'child/script-preload.js',
  'record-preload': 'child/record/preload.js',
  // A child loads those of the checks that are on.
  ...Object.fromEntries(childHalves),
};
const { dependencies, peerDependencies } = JSON.parse(readFileSync(inDist('../package.json'), 'utf8'));

rmSync(dir, { recursive: true, force: true });
for (const [name, entry] of Object.entries(ENTRIES)) {
  await build({
    input: inDist(entry),
    platform: 'node',
    external: Object.keys({ ...dependencies, ...peerDependencies }),
    output: {
      dir,
      format: 'cjs',
      strict: true,
      entryFileNames: `${name}.cjs`,
      chunkFileNames: `${name}-[name].cjs`,
    },
  });
}
