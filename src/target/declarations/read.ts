import { basename } from 'node:path';
import { isInside, relativePath } from '../../support/files.js';
import { UsageError } from '../../support/usage-error.js';
import { MODULE } from '../entry-names.js';
import type { Declared, Target, TypesFile } from '../target.js';
import { ts, type TypeScript } from '../typescript.js';
import { Collector, nameOf, type Scope } from './collector.js';
import { PRELUDE_FILE } from './prelude.js';
import { createProgram } from './program.js';

export function readTypes(target: Target): Declared[] {
  const program = createProgram(target.types.map(({ file }) => file));
  const checker = program.getTypeChecker();
  const show = (file: string) =>
    target.kind === 'package' && isInside(target.path, file)
      ? relativePath(target.path, file)
      : basename(file);
  const surface = target.kind === 'binary' ? 'native' : 'public';
  const sources = program.getSourceFiles().filter(({ fileName }) => fileName !== PRELUDE_FILE);
  // What the parser made of a damaged file is still a hint, but no promise.
  const intact = sources.every((source) => program.getSyntacticDiagnostics(source).length === 0);

  return target.types.flatMap((types, index) => {
    const source = program.getSourceFile(types.file);
    if (types.origin === 'given') checkGiven(program, source, types.file);
    if (!source) return [];
    const collector = new Collector(checker, show);
    const root: Scope = { name: MODULE, promised: intact && types.origin !== 'borrowed', within: [] };
    const exports = exportsOf(checker, source, types, target);
    if (exports) {
      collector.value(exports, collector.enter(exports, MODULE, root, true));
    } else {
      for (const symbol of globalsOf(checker, source))
        collector.value(symbol, collector.enter(symbol, symbol.name, root, false));
    }
    for (const other of index === 0 ? sources : [source]) collectTypes(checker, other, collector, root);
    return [...collector.found.values()].map((one): Declared => ({
      subpath: types.subpath,
      surface,
      ...one,
    }));
  });
}

function checkGiven(
  program: TypeScript.Program,
  source: TypeScript.SourceFile | undefined,
  file: string,
): void {
  if (!source) throw new UsageError(`--types: ${file} is no TypeScript file. Name a .d.ts file.`);
  const [problem] = program.getSyntacticDiagnostics(source);
  if (problem) {
    const { line } = source.getLineAndCharacterOfPosition(problem.start);
    throw new UsageError(
      `--types: ${file}:${line + 1}: ${ts.flattenDiagnosticMessageText(problem.messageText, ' ')}`,
    );
  }
  if (source.statements.length === 0) throw new UsageError(`--types: ${file} declares nothing.`);
}

/** What `require` gives, by the file itself or by its `declare module` block for the target. */
function exportsOf(
  checker: TypeScript.TypeChecker,
  source: TypeScript.SourceFile,
  { subpath }: TypesFile,
  target: Target,
): TypeScript.Symbol | undefined {
  const names = source.statements.flatMap((node) =>
    ts.isModuleDeclaration(node) && ts.isStringLiteral(node.name) ? [node.name] : [],
  );
  const wanted = target.name + subpath.slice(1);
  const block =
    names.find(({ text }) => text === wanted) ??
    names.find(({ text }) => basename(text, '.node') === basename(wanted)) ??
    (subpath === '.' ? names.toSorted((a, b) => a.text.length - b.text.length)[0] : undefined);
  const module = checker.getSymbolAtLocation(source) ?? (block && checker.getSymbolAtLocation(block));
  return module?.exports?.get(ts.InternalSymbolName.ExportEquals) ?? module;
}

/** A file without imports or exports declares globals, which is how people often write one for a binary. */
function globalsOf(checker: TypeScript.TypeChecker, source: TypeScript.SourceFile): TypeScript.Symbol[] {
  return checker
    .getSymbolsInScope(source, ts.SymbolFlags.Value)
    .filter(
      ({ name, valueDeclaration }) => !name.startsWith('"') && valueDeclaration?.getSourceFile() === source,
    );
}

/** The members of all types that have methods, exported or not, since calls may return such objects. */
function collectTypes(
  checker: TypeScript.TypeChecker,
  node: TypeScript.Node,
  collector: Collector,
  root: Scope,
): void {
  if (ts.isInterfaceDeclaration(node) || ts.isClassDeclaration(node) || ts.isTypeAliasDeclaration(node)) {
    const symbol = node.name && checker.getSymbolAtLocation(node.name);
    const type = symbol && checker.getDeclaredTypeOfSymbol(symbol);
    if (symbol && type && (ts.isClassDeclaration(node) || hasBehaviour(type)))
      collector.members(type, collector.enter(symbol, nameOf(symbol), root, false));
  }
  if (!ts.isFunctionLike(node)) {
    ts.forEachChild(node, (child) => collectTypes(checker, child, collector, root));
  } else if (node.name && node.type && ts.isTypeLiteralNode(node.type)) {
    const type = checker.getTypeFromTypeNode(node.type);
    if (hasBehaviour(type))
      collector.members(type, { ...root, name: `${node.name.getText()}()`, promised: false });
  }
}

/** An optional function is a callback in an options object. */
function hasBehaviour(type: TypeScript.Type): boolean {
  const acts = (node: TypeScript.Node) =>
    ts.isFunctionLike(node) ||
    (ts.isPropertySignature(node) && !node.questionToken && !!node.type && ts.isFunctionTypeNode(node.type));
  return type.getProperties().some(({ declarations }) => declarations?.some(acts));
}
