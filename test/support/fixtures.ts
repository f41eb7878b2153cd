import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');
const BUILD = join(ROOT, 'test/fixtures/build');

/** NAN binaries load in one major version of Node only. */
export const NAN_ADDON = `nan_counter_abi${process.versions.modules}`;

export const addonPath = (name: string) => join(BUILD, 'Release', `${name}.node`);
export const packagePath = (name: string) => join(BUILD, 'packages', name);

/** Those that need rustc or Node's own headers may be absent. No other is ever skipped. */
export const isUnavailable = (name: string) =>
  ['panics', 'worker_teardown', NAN_ADDON].includes(name) && !existsSync(addonPath(name));
