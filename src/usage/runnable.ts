// Rewrites a script or a fragment as CommonJS that the child can run. Reach it only through `await import()`.
import type { UsageScript } from '../protocol/recording.js';
import { ts, type TypeScript } from '../target/typescript.js';
import type { Source } from './batches.js';

const parse = (text: string) => ts.createSourceFile('script.ts', text, ts.ScriptTarget.Latest);

function toCommonJs(text: string): string {
  const { outputText } = ts.transpileModule(
    text.replace(/^#!.*/, '').replaceAll('import.meta', 'importMeta'),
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
  /\.[cm]?ts$/.test(file) || /^\s*(import|export)\b|^#!/m.test(text);

export const runnableFile = (source: Source): UsageScript => ({
  file: source.file,
  code: needsCompiler(source) ? toCommonJs(source.text) : source.text,
});

/** Each statement may fail by itself, since a fragment often leaves something out. */
export function runnableFragment({ file, text }: Source): UsageScript {
  const parsed = parse(toCommonJs(text));
  return { file, code: parsed.statements.map((statement) => tolerant(statement, parsed)).join('\n') };
}
