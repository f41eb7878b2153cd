import { createHash } from 'node:crypto';
import type { Deprecation } from '../program/entry.js';
import { MODULE, qualify } from './entry-names.js';
import { deprecationOf, ts, type TypeScript } from './typescript.js';

/** A `@deprecated` tag in a package's JavaScript. */
export interface JsDeprecation {
  deprecation: Deprecation;
  /** As `Entry.sourceHash`, where the tag is on a function or class whose text no other function has. */
  sourceHash?: string;
  /** The entry's name, where the statement shows it. */
  name?: string;
  /** `name` is an export of an inner file: a JavaScript entry of that name may be something else. */
  nativeOnly?: boolean;
}

type Node = TypeScript.Node;

/** The tags of one file. `subpath` is that of the entry point that the file is, if any. */
export function findTags(file: string, text: string, subpath: string | undefined): JsDeprecation[] {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true, ts.ScriptKind.JS);
  const nodes: Node[] = [source];
  for (const node of nodes) ts.forEachChild(node, (child) => void nodes.push(child));
  const exported = exportNames(nodes);

  return nodes.flatMap((node): JsDeprecation[] => {
    const value = valueOf(node);
    const isListed = ts.isExportSpecifier(node) || ts.isBindingElement(node);
    const holder = isListed && !ts.getJSDocDeprecatedTag(node) ? node.parent.parent : node;
    const deprecation = value && deprecationOf(holder, () => file);
    if (!deprecation) return [];
    const code = sourceOf(value);
    const isUnique = code !== undefined && text.indexOf(code) === text.lastIndexOf(code);
    const byHash = isUnique
      ? [{ deprecation, sourceHash: createHash('sha256').update(code).digest('hex').slice(0, 16) }]
      : [];
    const byName = namesOf(node, exported).map((name) => ({
      deprecation,
      name: qualify(subpath ?? '.', name),
      nativeOnly: subpath === undefined && !name.includes('#') && (code === undefined || isUnique),
    }));
    return [...byHash, ...byName];
  });
}

/** What a node defines, if it is of a kind that defines something. */
function valueOf(node: Node): Node | undefined {
  if (isAssignment(node)) return valueOf(node.right) ?? node.right;
  if (ts.isVariableDeclaration(node) || ts.isPropertyAssignment(node) || ts.isPropertyDeclaration(node))
    return node.initializer && (valueOf(node.initializer) ?? node.initializer);
  if (ts.isExportAssignment(node)) return node.expression;
  const definesItself = [
    ts.isFunctionDeclaration,
    ts.isClassDeclaration,
    ts.isMethodDeclaration,
    ts.isAccessor,
    ts.isShorthandPropertyAssignment,
    ts.isExportSpecifier,
    ts.isBindingElement,
  ];
  return definesItself.some((is) => is(node)) ? node : undefined;
}

function isAssignment(node: Node): node is TypeScript.BinaryExpression {
  return ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
}

/** The text that `Function#toString` gives. */
function sourceOf(node: Node): string | undefined {
  if (ts.isParenthesizedExpression(node)) return sourceOf(node.expression);
  if (!ts.isFunctionLike(node) && !ts.isClassLike(node)) return undefined;
  const modifiers = ts.canHaveModifiers(node) ? (ts.getModifiers(node) ?? []) : [];
  const outside = modifiers.filter(({ kind }) => kind !== ts.SyntaxKind.AsyncKeyword).at(-1);
  return node
    .getSourceFile()
    .text.slice(outside?.end ?? node.getStart(), node.end)
    .trimStart();
}

/** The names under which each of the file's own variables is exported. */
function exportNames(nodes: Node[]): Map<string, string[]> {
  const names = new Map<string, string[]>();
  for (const node of nodes) {
    const value = ts.isExportSpecifier(node)
      ? (node.propertyName ?? node.name)
      : ts.isShorthandPropertyAssignment(node)
        ? node.name
        : valueOf(node);
    if (!value || !ts.isIdentifier(value) || ts.isVariableDeclaration(node)) continue;
    names.set(value.text, [...(names.get(value.text) ?? []), ...namesOf(node, new Map())]);
  }
  return names;
}

/** The entry names that a definition gives its value. */
function namesOf(node: Node, exported: Map<string, string[]>): string[] {
  const within = (parents: string[], mark: string, key: string) =>
    parents.map((parent) =>
      parent === MODULE ? key : parent.endsWith('#') ? parent + key : parent + mark + key,
    );
  const reach = (place: Node): string[] => {
    const text = place.getText();
    if (text === 'exports' || text === 'module.exports') return [MODULE];
    if (ts.isIdentifier(place)) return exported.get(text) ?? [];
    if (!ts.isPropertyAccessExpression(place)) return [];
    const { expression, name } = place;
    if (name.text !== 'prototype') return within(reach(expression), '.', name.text);
    return [`${ts.isPropertyAccessExpression(expression) ? expression.name.text : expression.getText()}#`];
  };

  if (isAssignment(node))
    return [...reach(node.left), ...(isAssignment(node.right) ? namesOf(node.right, exported) : [])];
  if (ts.isExportAssignment(node)) return ['default'];
  const key = ts.getNameOfDeclaration(node as TypeScript.Declaration);
  if (!key || !(ts.isIdentifier(key) || ts.isStringLiteral(key))) return [];
  const { parent } = node;
  if (ts.isExportSpecifier(node)) return [key.text];
  if (ts.isObjectLiteralExpression(parent)) return within(namesOf(parent.parent, exported), '.', key.text);
  const flags = ts.getCombinedModifierFlags(node as TypeScript.Declaration);
  if (ts.isClassLike(parent)) {
    if (flags & ts.ModifierFlags.Static) return within(namesOf(parent, exported), '.', key.text);
    return parent.name ? [`${parent.name.text}#${key.text}`] : [];
  }
  if (flags & ts.ModifierFlags.Export) return [flags & ts.ModifierFlags.Default ? 'default' : key.text];
  return exported.get(key.text) ?? [];
}
