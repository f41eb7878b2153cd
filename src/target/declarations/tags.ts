import type { Deprecation } from '../../program/entry.js';
import { deprecationOf, ts, type TypeScript } from '../typescript.js';
import { aliasChain } from './promises.js';

/** The deprecation of a symbol as a whole. That of a function or method is in its overloads. */
export function deprecationOfSymbol(
  checker: TypeScript.TypeChecker,
  symbol: TypeScript.Symbol,
  show: (file: string) => string,
): Deprecation | undefined {
  const tagOf = (node: TypeScript.Node) =>
    deprecationOf(node, show) ??
    (ts.isExportSpecifier(node) ? deprecationOf(node.parent.parent, show) : undefined);
  const namespaceTag = (node: TypeScript.Node) => {
    const tagged = ts.findAncestor(node.parent, (outer) => ts.isModuleDeclaration(outer) && !!tagOf(outer));
    return tagged && tagOf(tagged);
  };
  for (const { declarations = [], valueDeclaration } of aliasChain(checker, symbol)) {
    // Of a class that is merged with an interface or a namespace, the class decides.
    const deciding = declarations.filter(
      (node) => !valueDeclaration || ts.isAccessor(node) || node.kind === valueDeclaration.kind,
    );
    const tags = deciding.map((node) => {
      const isOverload = ts.isFunctionLike(node) && !ts.isAccessor(node);
      return (isOverload ? undefined : tagOf(node)) ?? namespaceTag(node);
    });
    if (tags[0] && tags.every(Boolean)) return tags[0];
  }
  return undefined;
}
