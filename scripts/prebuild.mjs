// Builds the probe and puts it where a packed tarball carries it. Needs dist/.
// With --optional a failed build is only a warning: binding-fuzz tries again when it first runs.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ADDON, PRODUCT_ROOT } from '../dist/support/product.js';
import { LAUNCHER, platformName } from '../dist/executor/probe/layout.js';

const folder = join(PRODUCT_ROOT, 'prebuilds', platformName());
// Never ship one that was built from other sources.
rmSync(folder, { recursive: true, force: true });

const build = spawnSync(process.execPath, [join(PRODUCT_ROOT, 'scripts/build-native.mjs')], {
  stdio: 'inherit',
});
if (build.status !== 0) {
  console.error('The probe did not build. It needs python3, make and a C++17 compiler.');
  process.exit(process.argv.includes('--optional') ? 0 : 1);
}

if (process.platform === 'linux') {
  mkdirSync(folder, { recursive: true });
  for (const name of [ADDON, LAUNCHER])
    copyFileSync(join(PRODUCT_ROOT, 'build/Release', name), join(folder, name));
}
