// Reads calls and their literal arguments from a script's syntax. Reach it only through `await import()`.
import { describeValue } from '../../program/describe.js';
import { numberValue, stringValue, UNDEFINED, type Value } from '../../program/value.js';
import { ts, type TypeScript } from '../../target/typescript.js';

/** A call as it is written. Which entry it goes to is known only by the last part of its name. */
export interface WrittenCall {
  key: string;
  args: Value[];
}

type Node = TypeScript.Node;

function literalOf(node: Node, constants: ReadonlyMap<string, Value>): Value | undefined {
  const inner = (part: Node) => literalOf(part, constants);
  if (ts.isStringLiteralLike(node)) return stringValue(node.text);
  if (ts.isNumericLiteral(node)) return numberValue(Number(node.text));
  if (ts.isBigIntLiteral(node)) return { kind: 'bigint', value: String(BigInt(node.text.slice(0, -1))) };
  if (ts.isIdentifier(node)) return constants.get(node.text);
  if (ts.isFunctionLike(node)) return { kind: 'callback' };
  if (node.kind === ts.SyntaxKind.NullKeyword) return { kind: 'null' };
  if (node.kind === ts.SyntaxKind.TrueKeyword || node.kind === ts.SyntaxKind.FalseKeyword)
    return { kind: 'boolean', value: node.kind === ts.SyntaxKind.TrueKeyword };
  if (
    ts.isPrefixUnaryExpression(node) &&
    node.operator === ts.SyntaxKind.MinusToken &&
    ts.isNumericLiteral(node.operand)
  )
    return numberValue(-Number(node.operand.text));
  if (ts.isArrayLiteralExpression(node))
    return { kind: 'array', items: node.elements.map((item) => inner(item) ?? UNDEFINED) };
  if (ts.isObjectLiteralExpression(node)) {
    const fields = node.properties.flatMap((property) => {
      const value = inner(
        ts.isPropertyAssignment(property)
          ? property.initializer
          : ts.isShorthandPropertyAssignment(property)
            ? property.name
            : property,
      );
      return value && property.name && 'text' in property.name ? { key: property.name.text, value } : [];
    });
    return { kind: 'object', fields };
  }
  return ts.isCallExpression(node) && node.expression.getText() === 'Buffer.from'
    ? bufferOf(node.arguments.map(inner))
    : undefined;
}

function bufferOf([content, encoding]: (Value | undefined)[]): Value | undefined {
  if (content?.kind === 'array')
    return describeValue(
      Buffer.from(content.items.map((item) => (item.kind === 'number' ? Number(item.value) : 0))),
    );
  const name = encoding?.kind === 'string' && Buffer.isEncoding(encoding.value) ? encoding.value : 'utf8';
  return content?.kind === 'string' ? describeValue(Buffer.from(content.value, name)) : undefined;
}

/** Those with at least one literal. The parser goes on after an error, so it reads fragments that cannot run. */
export function writtenCalls(text: string): WrittenCall[] {
  const calls: WrittenCall[] = [];
  const constants = new Map<string, Value>();

  function note(callee: Node, written: readonly Node[]): void {
    const key = ts.isPropertyAccessExpression(callee)
      ? callee.name.text
      : ts.isIdentifier(callee) && callee.text;
    const args = written.map((arg) => literalOf(arg, constants));
    if (key && args.some((arg) => arg && arg.kind !== 'callback'))
      calls.push({ key, args: args.map((arg) => arg ?? UNDEFINED) });
  }

  function visit(node: Node): void {
    if (ts.isVariableDeclaration(node) && ts.isIdentifier(node.name) && node.initializer) {
      const value = literalOf(node.initializer, constants);
      if (value) constants.set(node.name.text, value);
    }
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) note(node.expression, node.arguments ?? []);
    const isAssignment = ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
    if (isAssignment && ts.isPropertyAccessExpression(node.left)) note(node.left, [node.right]);
    ts.forEachChild(node, visit);
  }

  visit(ts.createSourceFile('script.ts', text, ts.ScriptTarget.Latest, true));
  return calls;
}
