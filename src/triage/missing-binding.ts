// Tells a wrapper that calls a function which its binding lacks from one that calls an argument that is no function.
import { ts, type TypeScript } from '../target/typescript.js';

const LOADS = /\brequire\b|\bbindings?\b|\bload\w*\(/i;

function declarationsOf(name: string, file: TypeScript.SourceFile): TypeScript.Node[] {
  const found: TypeScript.Node[] = [];
  const visit = (node: TypeScript.Node): void => {
    const declares = ts.isVariableDeclaration(node) || ts.isBindingElement(node) || ts.isParameter(node);
    const imports = ts.isImportSpecifier(node) || ts.isImportClause(node) || ts.isNamespaceImport(node);
    if ((declares || imports) && node.name?.getText() === name) found.push(node);
    ts.forEachChild(node, visit);
  };
  visit(file);
  return found;
}

/** Whether `callee`, as in `render` or `binding.render`, is taken from a module once, as the file loads. */
export function isFixedAtLoad(callee: string, source: string): boolean {
  const names = callee.split('.');
  const file = ts.createSourceFile('wrapper.js', source, ts.ScriptTarget.Latest, true);
  const [declaration, another] = declarationsOf(names[0]!, file);
  if (!declaration || another) return false;
  const statement = ts.findAncestor(declaration, ts.isStatement);
  const isLoaded =
    statement?.parent === file &&
    (ts.isImportDeclaration(statement) ||
      (ts.isVariableStatement(statement) && LOADS.test(statement.getText())));
  const isAssigned = (node: TypeScript.Node): boolean =>
    (ts.isBinaryExpression(node) &&
      node.operatorToken.kind >= ts.SyntaxKind.FirstAssignment &&
      node.operatorToken.kind <= ts.SyntaxKind.LastAssignment &&
      node.left
        .getText()
        .split(/[^\w$]+/)
        .includes(names[0]!)) ||
    !!ts.forEachChild(node, isAssigned);
  return isLoaded && !isAssigned(file);
}
