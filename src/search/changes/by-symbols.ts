// Finds the function around a source line by its name, for a binary that has symbols and no lines.
import type { FunctionSymbol } from '../../report/symbolize/symbols.js';

const KEYWORDS =
  /^(if|for|while|switch|catch|return|match|sizeof|else|do|loop|pub|extern|__attribute__|alignas|decltype)$/;
/** `Parser::Feed(`, `fn feed<T>(`, and the name in a macro such as `NAN_METHOD(Feed)`. */
const NAME = /((?:\w+::)*\w+)\s*(?:<[^()]*>)?\(((?:\w+::)*\w+(?=\)))?/g;

const indentOf = (text: string) => text.search(/\S/);

/** The line itself and each line above it that is less indented, which are the heads of the blocks around it. */
function headsAround(source: string[], line: number): string[] {
  const heads: string[] = [];
  let indent = Infinity;
  for (let at = Math.min(line, source.length) - 1; at >= 0 && indent > 0; at--) {
    const text = source[at]!;
    if (/^\s*($|#|[{)]|\w+:$)/.test(text) || indentOf(text) >= indent) continue;
    indent = indentOf(text);
    // What lies beside a closing brace or a statement is not inside it.
    if (!/^\s*\}|;\s*$/.test(text)) heads.push(text.split('{')[0]!);
  }
  return heads;
}

/** C++ and Rust write each part of a name after its length. */
function isNamed({ name }: FunctionSymbol, wanted: string): boolean {
  if (!/^_[ZR]/.test(name)) return name.split('.')[0] === wanted;
  const parts = wanted.split('::').map((part) => `${part.length}${part}`);
  return new RegExp(`(?<!\\d)${parts.join('')}`).test(name);
}

/** The starts of the functions that the line may belong to. `source` holds the file's lines, without comments. */
export function functionsAround(source: string[], line: number, symbols: FunctionSymbol[]): number[] {
  for (const head of headsAround(source, line).reverse()) {
    const names = [...head.matchAll(NAME)].flatMap(([, name = '', inside]) =>
      KEYWORDS.test(name) ? [] : [/^[A-Z_]+$/.test(name) ? (inside ?? name) : name],
    );
    const found = symbols.filter((symbol) => names[0] !== undefined && isNamed(symbol, names[0]));
    if (found.length > 0) return found.map(({ address }) => address);
  }
  return [];
}
