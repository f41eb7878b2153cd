// Cross-compiles the probe for the other processor, arm64 on x64 or x64 on arm64, into prebuilds/. Needs dist/.
// With --optional a missing cross-compiler is only a warning.
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildInto } from '../dist/executor/probe/cache.js';
import { PRODUCT_ROOT } from '../dist/support/product.js';

const [arch, machine] = process.arch === 'arm64' ? ['x64', 'x86_64'] : ['arm64', 'aarch64'];
const compiler = `${machine}-linux-gnu-g++`;
const folder = join(PRODUCT_ROOT, 'prebuilds', `linux-${arch}-glibc`);
// Never ship one that was built from other sources.
rmSync(folder, { recursive: true, force: true });

if (spawnSync(compiler, ['--version']).error) {
  console.error(`There is no ${compiler}, so there will be no prebuilt probe for ${arch}.`);
  process.exit(process.argv.includes('--optional') ? 0 : 1);
}
Object.assign(process.env, { CXX: compiler, LINK: compiler, npm_config_arch: arch });
mkdirSync(folder, { recursive: true });
buildInto(folder);
