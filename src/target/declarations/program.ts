import { dirname } from 'node:path';
import { isFile, readText, requiredText } from '../../support/files.js';
import { ts, type TypeScript } from '../typescript.js';
import { PRELUDE, PRELUDE_FILE } from './prelude.js';

/** Types that are imported from further away than this count as unknown. */
const MOST_FILES = 300;

const OPTIONS: TypeScript.CompilerOptions = {
  noLib: true,
  allowNonTsExtensions: true,
  types: [],
  strict: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  customConditions: ['node'],
};

/** The declaration files `roots` and those that they import, without TypeScript's or Node's own. */
export function createProgram(roots: string[]): TypeScript.Program {
  const texts = new Map([[PRELUDE_FILE, PRELUDE]]);
  for (const file of roots) texts.set(file, requiredText(file));
  const readFile = (file: string) => {
    try {
      return texts.get(file) ?? readText(file);
    } catch {
      return undefined;
    }
  };
  let parsed = 0;
  const host: TypeScript.CompilerHost = {
    ...ts.createCompilerHost(OPTIONS),
    getCurrentDirectory: () => dirname(roots[0] ?? PRELUDE_FILE),
    fileExists: (file) => !file.includes('/@types/node/') && isFile(file),
    readFile,
    getSourceFile(file, version) {
      const text = texts.has(file) || parsed++ < MOST_FILES ? readFile(file) : undefined;
      if (text === undefined || !/\.([cm]?ts|tsx)$/i.test(file)) return undefined;
      // The parser tells a declaration file by its ending, which it knows in lower case only.
      return Object.assign(ts.createSourceFile(file.toLowerCase(), text, version), { fileName: file });
    },
  };
  return ts.createProgram([...texts.keys()], OPTIONS, host);
}

export function isBuiltIn(symbol: TypeScript.Symbol | undefined): boolean {
  return symbol?.declarations?.some((node) => node.getSourceFile().fileName === PRELUDE_FILE) ?? false;
}
