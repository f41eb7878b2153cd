import { execFile } from 'node:child_process';
import { TOOL_ENVIRONMENT } from './tools.js';

const LONGEST_NAME = 160;
/** Longer template arguments hide the name that they belong to. */
const LONGEST_ARGUMENTS = 24;

/** Gives the names back as they are where the tool is missing or fails. Starting it is dear, so it takes many. */
export function demangle(names: string[], tool: string | undefined, timeoutMs: number): Promise<string[]> {
  const mangled = names.filter((name) => /^_[ZR]\S*$/.test(name));
  if (!tool || mangled.length === 0) return Promise.resolve(names);
  return new Promise((resolve) => {
    execFile(tool, mangled, { env: TOOL_ENVIRONMENT, timeout: timeoutMs }, (error, output) => {
      const lines = error ? [] : output.trimEnd().split('\n');
      resolve(names.map((name) => lines[mangled.indexOf(name)] ?? name));
    });
  });
}

const RUST_ESCAPES: Record<string, string> = { LT: '<', GT: '>', LP: '(', RP: ')', RF: '&', BP: '*', C: ',' };

/** Drops hashes, and undoes the escapes that only some demanglers know. */
function shortenRust(name: string): string {
  return name
    .replace(/::h[\da-f]{16}\b.*|\[[\da-f]{8,16}\]/g, '')
    .replace(/(^|::)_(?=\$)/g, '$1')
    .replace(/\$u([\da-f]{2})\$/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/\$([A-Z]{1,2})\$/g, (escape, code: string) => RUST_ESCAPES[code] ?? escape)
    .replaceAll('..', '::');
}

const PIECE = /operator ?(?:\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?|new\b|delete\b)|->|[<>()]|./gs;

/** A demangled name as a person would say it: no return type, parameters or long template arguments. */
export function shortenName(demangled: string): string {
  const name = shortenRust(demangled)
    .replace(/\(anonymous namespace\)::|\[abi:\w+\]| ?\[clone [^\]]*\]|__cxx11::/g, '')
    .replace(/\) (const|volatile|&&?)\b/g, ')');
  let short = '';
  let group = '';
  let depth = 0;
  for (const [piece] of name.matchAll(PIECE)) {
    if (piece === '<' || piece === '(') depth++;
    if (depth === 0) {
      // What stands before a space is the return type, unless it is a conversion operator.
      short = piece === ' ' && !short.endsWith('operator') ? '' : short + piece;
      continue;
    }
    group += piece;
    if ((piece === '>' || piece === ')') && --depth === 0) {
      // Rust starts a trait's method with `<Type as Trait>`, which is the name and not an argument.
      if (group.startsWith('<')) short += short === '' || group.length <= LONGEST_ARGUMENTS ? group : '<…>';
      group = '';
    }
  }
  short ||= demangled;
  return short.length > LONGEST_NAME ? `${short.slice(0, LONGEST_NAME - 1)}…` : short;
}
