import { basename } from 'node:path';
import { inspect } from 'node:util';
import { toPlainConfig, type PlainConfig } from '../config/plain-config.js';
import { importConfig } from './config-import.js';

const HINTS = [
  {
    pattern: /Cannot find (module|package) 'binding-fuzz'/,
    hint: 'Install binding-fuzz in this project, or export a plain object without defineConfig.',
  },
  {
    pattern: /\bE(ACCES|PERM)\b/,
    hint: 'The file is read inside the sandbox, before `allow` applies. Move such work into `setup` or a factory.',
  },
];

/** Runs a JavaScript config file, and gives it as JSON for `resolveOptions`. A failure is part of that JSON. */
export async function describeConfig(file: string, seed: number): Promise<PlainConfig> {
  try {
    return await toPlainConfig(await importConfig(file), seed);
  } catch (error) {
    return { problem: explain(error, basename(file)) };
  }
}

function explain(error: unknown, fileName: string): string {
  if (!(error instanceof Error)) return `it threw ${inspect(error)}.`;
  const line = [fileName, encodeURI(fileName)]
    .map((name) => /^\d+/.exec(error.stack?.split(`${name}:`)[1] ?? '')?.[0])
    .find(Boolean);
  const [message] = error.message.split('\nRequire stack:');
  const hint = HINTS.find(({ pattern }) => pattern.test(error.message))?.hint;
  return `${line ? `line ${line}: ` : ''}${error.name}: ${message}${hint ? `\n${hint}` : ''}`;
}
