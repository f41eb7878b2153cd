import { createHash } from 'node:crypto';
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import module from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { cacheRoot } from './cache-root.js';

/** Loads a large CommonJS file, and keeps its compiled code for the next run. */
export function requireCached(file: string): unknown {
  const require = module.createRequire(file);
  const { enableCompileCache } = module as { enableCompileCache?: () => unknown };
  enableCompileCache?.();
  // Node 20 has no such cache of its own.
  const cache = enableCompileCache ? undefined : cacheFor(file);
  if (cache === undefined) return require(file);

  const cachedData = readChecked(cache);
  const script = new Script(module.wrap(readFileSync(file, 'utf8')), { filename: file, cachedData });
  // At the end, so that it holds the functions that ran, and delays no finding.
  if (!cachedData || script.cachedDataRejected) process.once('exit', () => writeChecked(cache, script));
  const loaded = { exports: {} };
  (script.runInThisContext() as (...args: unknown[]) => void)(
    loaded.exports,
    require,
    loaded,
    file,
    dirname(file),
  );
  return loaded.exports;
}

function cacheFor(file: string): string | undefined {
  try {
    const { size, mtimeMs } = statSync(file);
    const key = createHash('sha256').update(`${process.version} ${size} ${mtimeMs}`).digest('hex');
    return join(cacheRoot(), `code-${key.slice(0, 16)}`);
  } catch {
    return undefined;
  }
}

/** V8 trusts the data, and would crash on a damaged file. */
function readChecked(cache: string): Buffer | undefined {
  try {
    const bytes = readFileSync(cache);
    const data = bytes.subarray(0, -4);
    return crc32(data) === bytes.readUInt32LE(data.length) ? data : undefined;
  } catch {
    return undefined;
  }
}

function writeChecked(cache: string, script: Script): void {
  const partial = `${cache}.${process.pid}`;
  const bytes = Buffer.concat([script.createCachedData(), Buffer.alloc(4)]);
  bytes.writeUInt32LE(crc32(bytes.subarray(0, -4)), bytes.length - 4);
  try {
    writeFileSync(partial, bytes);
    renameSync(partial, cache);
  } catch {
    // A full disk costs only speed.
    rmSync(partial, { force: true });
  }
}
