import { ts, type TypeScript } from '../typescript.js';

type Node = TypeScript.Declaration;

const { ModifierFlags, SymbolFlags } = ts;
const HIDDEN = ModifierFlags.Private | ModifierFlags.Protected | ModifierFlags.Abstract;
const CONDITIONAL =
  /\b(windows|win32|mac ?os|os ?x|darwin|ios|android|(free|open)bsd|linux|platforms?|browsers?|electron|deno|bun)\b|\bonly (available|present|defined|exists|if|when|on|in)\b|\b(available|present|defined) (only|if|when)\b|\b(built|compiled) with\b|@(internal|private|hidden|ignore|experimental|deprecated)\b/i;

/** Whether the types say that the property is there at run time, in every build and on every platform. */
export function isPromised(
  checker: TypeScript.TypeChecker,
  holder: TypeScript.Type,
  symbol: TypeScript.Symbol,
): boolean {
  const nodes = symbol.declarations ?? [];
  const type = checker.getTypeOfSymbol(symbol);
  return (
    // What `export type *` passes on is listed among the properties, and is not found by name.
    checker.getPropertyOfType(holder, symbol.name) !== undefined &&
    !(symbol.flags & SymbolFlags.Optional) &&
    !type.isUnion() &&
    symbol.name !== 'default' &&
    !CONDITIONAL.test(symbol.name.replace(/(?<=[a-z\d])(?=[A-Z])|_/g, ' ')) &&
    !aliasChain(checker, symbol).some((link) => link.declarations?.some(isDoubtful)) &&
    nodes.some(isMeantAsExport)
  );
}

/** The symbol, and each that it re-exports in turn. */
export function aliasChain(checker: TypeScript.TypeChecker, symbol: TypeScript.Symbol): TypeScript.Symbol[] {
  const chain = [symbol];
  for (let link: TypeScript.Symbol | undefined = symbol; link.flags & SymbolFlags.Alias; chain.push(link)) {
    link = checker.getImmediateAliasedSymbol(link);
    if (!link || chain.includes(link)) break;
  }
  return chain;
}

function isDoubtful(node: Node): boolean {
  if (ts.isSourceFile(node)) return false;
  const comments = ts.getJSDocCommentsAndTags(node).map((comment) => comment.getText());
  return (
    ts.isTypeOnlyImportOrExportDeclaration(node) ||
    !!(ts.getCombinedModifierFlags(node) & HIDDEN) ||
    CONDITIONAL.test(comments.join(' '))
  );
}

/** TypeScript exports all of a declaration file; an author who marks some exports does not mean the others. */
function isMeantAsExport(node: Node): boolean {
  const statement = ts.isVariableDeclaration(node) ? node.parent.parent : node;
  const block = statement.parent;
  if (!block || !(ts.isSourceFile(block) || ts.isModuleBlock(block))) return true;
  const marked = (one: TypeScript.Node) =>
    !!(ts.getCombinedModifierFlags(one as Node) & ModifierFlags.Export);
  return marked(statement) || !block.statements.some(marked);
}

/** Authors declare a class merely to name the type of a result; one that users make has a public constructor. */
export function isConstructible(signatures: readonly TypeScript.Signature[]): boolean {
  return signatures.some(
    ({ declaration }) => declaration && !(ts.getCombinedModifierFlags(declaration) & HIDDEN),
  );
}

/** A field may be set on each instance, and an inherited or overriding method may lie on another prototype. */
export function isOwnMethod(
  checker: TypeScript.TypeChecker,
  owner: TypeScript.Symbol | undefined,
  member: TypeScript.Symbol,
): boolean {
  const node = owner?.declarations?.find(ts.isClassDeclaration);
  if (!node || !(member.flags & SymbolFlags.Method) || member.valueDeclaration?.parent !== node) return false;
  // A base that is declared elsewhere, such as EventEmitter, may have any method.
  let ancestor: TypeScript.ClassDeclaration | undefined = node;
  for (const seen = new Set<Node>(); ancestor && !seen.has(ancestor);) {
    seen.add(ancestor);
    const clause = ancestor.heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword);
    if (!clause?.types[0]) return true;
    const base: TypeScript.Type = checker.getTypeAtLocation(clause.types[0]);
    if (base.getProperty(member.name)) return false;
    ancestor = base.getSymbol()?.declarations?.find(ts.isClassDeclaration);
  }
  return false;
}
