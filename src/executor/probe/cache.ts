import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { cacheRoot } from '../../support/cache-root.js';
import { ADDON, PRODUCT_ROOT } from '../../support/product.js';
import { LAUNCHER, platformName } from './layout.js';

const LOG_LINES_SHOWN = 20;

/** Makes the user's folder for a probe of exactly these sources. */
export function cacheFolder(): string {
  const hash = createHash('sha256');
  for (const file of sources()) hash.update(file).update(fs.readFileSync(join(PRODUCT_ROOT, file)));
  const folder = join(cacheRoot(), `probe-${platformName()}-${hash.digest('hex').slice(0, 16)}`);
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}

function sources(): string[] {
  const native = fs.readdirSync(join(PRODUCT_ROOT, 'native'), { recursive: true, encoding: 'utf8' });
  const files = native.map((file) => join('native', file));
  return files.filter((file) => fs.statSync(join(PRODUCT_ROOT, file)).isFile()).sort();
}

/** Atomic, since several runs may fill the cache at once. */
export function copyInto(folder: string, file: string): void {
  const partial = join(folder, `${basename(file)}.${String(process.pid)}`);
  fs.copyFileSync(file, partial);
  fs.chmodSync(partial, 0o755);
  fs.renameSync(partial, join(folder, basename(file)));
}

/** Builds from a copy of the sources: the install folder may be read-only, and make trips over odd paths. */
export function buildInto(folder: string): void {
  const work = fs.mkdtempSync(join(tmpdir(), 'binding-fuzz-build-'));
  try {
    const api = dirname(createRequire(import.meta.url).resolve('node-addon-api/package.json'));
    for (const file of sources()) copy(join(PRODUCT_ROOT, file), join(work, file));
    for (const entry of fs.readdirSync(api, { withFileTypes: true }).filter((each) => each.isFile())) {
      copy(join(api, entry.name), join(work, 'node_modules/node-addon-api', entry.name));
    }
    const script = join(PRODUCT_ROOT, 'scripts/build-native.mjs');
    const build = spawnSync(process.execPath, [script, work], { encoding: 'utf8' });
    if (build.status !== 0) {
      const log = build.error?.message ?? build.stderr.trim().split('\n').slice(-LOG_LINES_SHOWN).join('\n');
      throw new Error(`building the probe failed; it needs python3, make and a C++17 compiler\n${log}`);
    }
    for (const name of [LAUNCHER, ADDON]) copyInto(folder, join(work, 'build/Release', name));
  } finally {
    fs.rmSync(work, { recursive: true, force: true });
  }
}

function copy(from: string, to: string): void {
  fs.mkdirSync(dirname(to), { recursive: true });
  fs.copyFileSync(from, to);
}
