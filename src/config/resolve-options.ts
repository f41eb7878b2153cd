import { UsageError } from '../support/usage-error.js';
import { checkOptions, checkRecord, checkValue } from './check.js';
import { findConfigFile, isJsonConfig, readConfigFile, type EvaluateConfig } from './config-file.js';
import * as forms from './forms.js';
import { OPTION_TABLE, type OptionRow } from './option-table.js';
import type { Options } from './options.js';
import type { UserOptions } from './user-options.js';

export type { EvaluateConfig } from './config-file.js';

/** Lays the flags over the config file over the defaults, and checks them all. */
export async function resolveOptions(
  input: UserOptions & { target?: string },
  evaluate: EvaluateConfig,
  cwd = process.cwd(),
): Promise<Options> {
  const given = checkRecord(input, 'Options', [...OPTION_TABLE.map((row) => row.key), 'target']);
  const flags = checkOptions(given, flagOf, cwd);
  if (given.target !== undefined) flags.target = checkValue(given.target, forms.target, 'The target', cwd);
  const named =
    given.config === undefined ? undefined : checkValue(given.config, forms.path, '--config', cwd);
  const file = findConfigFile(named, cwd);

  const defaults = defaultOptions(cwd);
  let options = { ...defaults, ...flags };
  if (file) {
    if (!isJsonConfig(file)) checkConfinement(options);
    let config = await readConfigFile(file, options, evaluate);
    const seed = flags.seed ?? config.options.seed ?? options.seed;
    // The file's own seed is known only now, and its draws must follow from it.
    if (config.seeded && seed !== options.seed)
      config = await readConfigFile(file, { ...options, seed }, evaluate);
    options = { ...defaults, ...merge(config.options, flags), seed };
  }
  checkConfinement(options);
  if (options.target === '') {
    throw new UsageError(
      `Name what to fuzz: ${forms.target.accepts}. Give it on the command line, or as \`target\` in the config file.`,
    );
  }
  return options;
}

function flagOf(row: OptionRow): string {
  return row.flag.replace(/ .*/, '');
}

function defaultOptions(cwd: string): Options {
  const fields = OPTION_TABLE.flatMap((row): [string, unknown][] => {
    const value = row.choose ? row.choose() : row.form.parse(row.default, cwd);
    return row.field && value !== undefined ? [[row.field, value]] : [];
  });
  const unset: Partial<Options> = { target: '', allow: { read: [], write: [] }, entries: [] };
  return { ...unset, ...Object.fromEntries(fields) } as Options;
}

function merge(config: Partial<Options>, flags: Partial<Options>): Partial<Options> {
  const merged = { ...config, ...flags };
  for (const { field, cumulative } of OPTION_TABLE) {
    if (!field || !cumulative) continue;
    Object.assign(merged, { [field]: [config[field] ?? [], flags[field] ?? []].flat() });
  }
  // The two budgets are alternatives, so the flag for one overrides the file's other.
  if (flags.timeMs !== undefined && flags.calls === undefined) delete merged.calls;
  return merged;
}

function checkConfinement({ probe, sandbox }: Options): void {
  if (!probe && sandbox) {
    throw new UsageError(
      '--no-probe needs --no-sandbox too, since the probe is what confines the addon. ' +
        'Pass both only in a container or on a machine that you can throw away.',
    );
  }
}
