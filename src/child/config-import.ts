import { readFileSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { types } from 'node:util';
import { encodingOf, readText } from '../support/files.js';
import { isRecord } from '../support/unknown.js';

/** What a JavaScript config file exports: CommonJS or ESM, as the default or by name, now or as a promise. */
export async function importConfig(file: string): Promise<unknown> {
  const exported = await load(file);
  if (!isRecord(exported) || !(types.isModuleNamespaceObject(exported) || exported.__esModule))
    return exported;
  return 'default' in exported ? exported.default : { ...exported };
}

async function load(file: string): Promise<unknown> {
  if (encodingOf(readFileSync(file)) !== 'utf-8') return compile(file, readText(file));
  try {
    // Unlike import(), this needs no thread, and its syntax errors carry a line.
    return createRequire(file)(file);
  } catch (error) {
    const code = isRecord(error) ? error.code : undefined;
    if (code !== 'ERR_REQUIRE_ASYNC_MODULE' && code !== 'ERR_REQUIRE_ESM') throw error;
    return import(pathToFileURL(file).href);
  }
}

/** Node's loaders read only UTF-8. */
function compile(file: string, source: string): unknown {
  const module = new Module(file) as Module & { _compile(source: string, file: string): void };
  module.filename = file;
  module.paths = createRequire(file).resolve.paths('any-package') ?? [];
  module._compile(source, file);
  return module.exports;
}
