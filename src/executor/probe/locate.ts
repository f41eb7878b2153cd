import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { buildInto, cacheFolder, copyInto } from './cache.js';
import { ADDON, PRODUCT_ROOT } from '../../support/product.js';
import { LAUNCHER, platformName } from './layout.js';

export interface ProbeFiles {
  addon: string;
  launcher: string;
}

/**
 * A probe that works here: a local build, the prebuilt one, or else one built from source, once, into the
 * user's cache. Loads the probe into this process.
 */
export function locateProbe(): ProbeFiles | { unavailable: string } {
  if (process.platform !== 'linux' || !['x64', 'arm64'].includes(process.arch)) {
    return {
      unavailable: `the probe needs Linux on x64 or arm64, and this is ${process.platform} on ${process.arch}`,
    };
  }
  const shipped = [join(PRODUCT_ROOT, 'build/Release'), join(PRODUCT_ROOT, 'prebuilds', platformName())];
  const loadable = shipped.map(filesIn).find(({ addon }) => loads(addon));
  if (loadable && runs(loadable.launcher)) return loadable;
  try {
    return fromCache(loadable);
  } catch (error) {
    return { unavailable: error instanceof Error ? error.message : String(error) };
  }
}

function fromCache(loadable: ProbeFiles | undefined): ProbeFiles {
  const folder = cacheFolder();
  const cached = filesIn(folder);
  // Some archivers and package managers drop the executable bit, and the install folder may be read-only.
  if (loadable && existsSync(loadable.launcher) && !runs(cached.launcher))
    copyInto(folder, loadable.launcher);
  const addon = loadable?.addon ?? cached.addon;
  if (loads(addon) && runs(cached.launcher)) return { addon, launcher: cached.launcher };

  process.stderr.write(`binding-fuzz: no prebuilt probe works here; building one, once, in ${folder}\n`);
  buildInto(folder);
  if (loads(cached.addon) && runs(cached.launcher)) return cached;
  throw new Error(
    `the probe built in ${folder} does not run; set XDG_CACHE_HOME to a folder that allows programs`,
  );
}

function filesIn(folder: string): ProbeFiles {
  return { addon: join(folder, ADDON), launcher: join(folder, LAUNCHER) };
}

function loads(addon: string): boolean {
  try {
    return existsSync(addon) && 'confine' in (createRequire(import.meta.url)(addon) as object);
  } catch {
    return false;
  }
}

/** Without arguments the launcher only prints its usage. */
function runs(launcher: string): boolean {
  const { error, stderr } = spawnSync(launcher, { encoding: 'utf8', env: {} });
  return !error && stderr.startsWith('binding-fuzz launcher:');
}
