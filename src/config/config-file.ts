import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { encodingOf, isFile } from '../support/files.js';
import { readJsonFile } from '../support/json-file.js';
import { isRecord } from '../support/unknown.js';
import { UsageError } from '../support/usage-error.js';
import { checkConfig } from './check-config.js';
import type { Options } from './options.js';
import { toPlainConfig } from './plain-config.js';

/** Runs `describeConfig(file, seed)` in a confined child, under the options that the flags alone give. */
export type EvaluateConfig = (file: string, seed: number, flags: Options) => Promise<unknown>;

const ENDINGS = ['.js', '.mjs', '.cjs', '.json'];

/** `named` is the absolute path that `--config` gave. */
export function findConfigFile(named: string | undefined, cwd: string): string | undefined {
  if (named !== undefined) {
    if (!isFile(named)) throw new UsageError(`--config: there is no file ${named}.`);
    if (ENDINGS.some((ending) => named.toLowerCase().endsWith(ending))) return named;
    throw new UsageError(`--config: ${named} must end in one of ${ENDINGS.join(', ')}.`);
  }
  const found = ENDINGS.map((ending) => join(cwd, `binding-fuzz.config${ending}`)).filter(isFile);
  if (found.length <= 1) return found[0];
  const names = found.map((file) => basename(file)).join(' and ');
  throw new UsageError(`${cwd} has ${names}. Keep one, or choose with --config.`);
}

export function isJsonConfig(file: string): boolean {
  return file.toLowerCase().endsWith('.json');
}

/** The options that the file sets, and whether they depend on the seed. */
export async function readConfigFile(
  file: string,
  flags: Options,
  evaluate: EvaluateConfig,
): Promise<{ options: Partial<Options>; seeded: boolean }> {
  const plain: unknown = isJsonConfig(file)
    ? await toPlainConfig(readJsonFile(file), flags.seed)
    : await evaluate(file, flags.seed, flags);
  const { problem, config, seeded } = isRecord(plain) ? plain : ({} as Record<string, unknown>);
  if (typeof problem === 'string') throw new UsageError(`${file}: ${problem}`);
  const options = await checkConfig(config, file);
  const hasCode = options.config && (options.config.setup || options.config.factories.length > 0);
  // A finding's script imports the file with Node's own loader.
  if (hasCode && encodingOf(readFileSync(file)) !== 'utf-8')
    throw new UsageError(`${file}: a config file with a setup or factories must be saved as UTF-8.`);
  return { options, seeded: seeded === true };
}
