import type { Config } from '../config/define-config.js';
import { importConfig } from './config-import.js';

export interface ConfigCode {
  setup?: Config['setup'];
  factories: NonNullable<Config['factories']>;
  /** Their samples may hold functions. */
  entries?: Config['entries'];
}

/** The functions of a JavaScript config file that `resolveOptions` has accepted. */
export async function loadConfigCode(file: string): Promise<ConfigCode> {
  const config = (await importConfig(file)) as Config;
  return { setup: config.setup?.bind(config), factories: config.factories ?? {}, entries: config.entries };
}
