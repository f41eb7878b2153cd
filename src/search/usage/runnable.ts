// Rewrites a script or a fragment as CommonJS that the child can run. Reach it only through `await import()`.
import { join } from 'node:path';
import type { GivenScript } from '../../program/program.js';
import type { UsageJob, UsageScript } from '../../protocol/recording.js';
import { relativePath } from '../../support/files.js';
import { resolved } from '../../support/resolved.js';
import { ts, type TypeScript } from '../../target/typescript.js';
import type { Source } from './batches.js';

const parse = (text: string) => ts.createSourceFile('script.ts', text, ts.ScriptTarget.Latest);

function toCommonJs(text: string): string {
  const { outputText } = ts.transpileModule(
    text
      .replace(/^#!.*/, '')
      .replaceAll('import.meta', 'importMeta')
      // It would hide the one that the imports become.
      .replace(/\b(const|let|var) require\s*=/, '$1 ownRequire ='),
    {
      compilerOptions: {
        module: ts.ModuleKind.CommonJS,
        target: ts.ScriptTarget.ES2022,
        esModuleInterop: true,
      },
    },
  );
  // Its own helper would copy the exports, and a stand-in has none to copy.
  return outputText.replace(
    /\b__importStar\((?=require\()/g,
    '((exports) => new Proxy({}, { get: (_, key) => exports[key] ?? (key === "default" ? exports : undefined) }))(',
  );
}

/** A declaration becomes an assignment, so that later fragments of the page see the variable too. */
function tolerant(statement: TypeScript.Statement, file: TypeScript.SourceFile): string {
  if (ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement)) return statement.getText(file);
  const parts = ts.isVariableStatement(statement)
    ? statement.declarationList.declarations
        .filter(({ initializer }) => initializer)
        .map((one) => `(${one.getText(file)});`)
    : [statement.getText(file)];
  return `try { ${parts.join(' ')}\n} catch {}`;
}

const needsCompiler = ({ file, text }: Source) =>
  /\.[cm]?ts$/.test(file) || /^\s*(import|export)\b|^#!|\bimport\(/m.test(text);

export const runnableFile = (source: Source): UsageScript => ({
  file: source.file,
  code: needsCompiler(source) ? toCommonJs(source.text) : source.text,
});

/** Each statement may fail by itself, since a fragment often leaves something out. */
export function runnableFragment({ file, text }: Source): UsageScript {
  const parsed = parse(toCommonJs(text));
  return { file, code: parsed.statements.map((statement) => tolerant(statement, parsed)).join('\n') };
}

/** The job's script as a program holds it. `entries` are those that it was seen to call. */
export function givenScript(
  { scripts, root, entryPoints, surfaces }: UsageJob,
  entries: string[],
): GivenScript {
  const { file, code } = scripts[0]!;
  const modules = [...entryPoints, ...surfaces.flatMap(({ moduleSet }) => moduleSet.modules)];
  const imports = ts.preProcessFile(code, true, true).importedFiles.flatMap(({ fileName: request }) => {
    const path = resolved(file, request);
    const module =
      entryPoints.find(({ name }) => name === request) ??
      modules.find((one) => path !== undefined && resolved(file, join(root, one.file)) === path);
    return module ? [[request, { file: module.file, awaits: module.awaits }] as const] : [];
  });
  return { file: relativePath(root, file), code, imports: Object.fromEntries(imports), entries };
}
