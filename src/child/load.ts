import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ModuleSet, ModuleFile } from '../program/program.js';
import type { ConfigCode } from './config-code.js';

const require = createRequire(import.meta.url);

export interface Loaded extends Omit<ConfigCode, 'setup'> {
  modules: unknown[];
}

/** Boxed, since exports with a `then` would be taken for a promise. */
export async function loadModule(root: string, { file, awaits }: ModuleFile): Promise<{ exports: unknown }> {
  const path = join(root, file);
  return { exports: awaits ? await import(pathToFileURL(path).href) : require(path) };
}

export async function loadModules({ root, modules }: ModuleSet): Promise<unknown[]> {
  const loaded: unknown[] = [];
  for (const module of modules) loaded.push((await loadModule(root, module)).exports);
  return loaded;
}

/** Runs the config file's `setup`, and gives the rest of its code. */
export async function setUp({ config }: ModuleSet, addon: unknown): Promise<Omit<Loaded, 'modules'>> {
  if (!config) return { factories: {} };
  const { loadConfigCode } = await import('./config-code.js');
  const { setup, ...code } = await loadConfigCode(config.file);
  await setup?.(addon);
  return code;
}
