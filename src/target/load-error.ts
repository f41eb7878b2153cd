import { binaryProblem } from './check-binary.js';
import { readElf } from './elf.js';
import { hostLibc, libcOf } from './libc.js';

interface Cause {
  pattern: RegExp;
  /** Receives the pattern's groups. */
  explain: (groups: string[], path: string) => string;
}

const OPEN_PATH = 'add its folder to `allow.read` in the config file';

/** The first that matches wins. */
const CAUSES: Cause[] = [
  {
    pattern: /NODE_MODULE_VERSION (\d+)/,
    explain: ([abi]) =>
      `it was built for Node ABI ${abi}, but Node ${process.versions.node} has ABI ${process.versions.modules} ` +
      '(NODE_MODULE_VERSION). Run `npm rebuild`, or use the Node that it was built for.',
  },
  {
    pattern: /requires Node-API version (\d+)/,
    explain: ([version]) =>
      `it needs Node-API ${version}, but Node ${process.versions.node} has ${process.versions.napi}. Use a newer Node.`,
  },
  {
    pattern: /version [`']((GLIBCXX|CXXABI|GLIBC)_[\w.]+)' not found/,
    explain: ([version, family]) =>
      `it needs ${version}, and this system's ${family === 'GLIBC' ? 'glibc' : 'libstdc++'} is older. ` +
      'Rebuild it here, or run in a container with a newer system.',
  },
  {
    pattern: /\bE(?:ACCES|PERM)\b|Permission denied|Operation not permitted/,
    explain: () =>
      `the sandbox, or a file's permissions, denied it something. If it must read a file that is outside the ` +
      'package, hidden or ignored by git, add that to `allow.read` in the config file; to write one, use `allow.write`.',
  },
  {
    pattern:
      /(\S+): cannot open shared object file|Error loading shared library (\S+):|Library not loaded: (\S+)/,
    explain: (groups, path) =>
      `it needs the library ${groups.find(Boolean)}, which was not found. ` +
      (builtForGlibc(path) ?? `Install it, or set LD_LIBRARY_PATH and ${OPEN_PATH}.`),
  },
  {
    pattern: /undefined symbol: ([^\s,]+)|: (\S+): symbol not found/,
    explain: (groups, path) => {
      const symbol = groups.find(Boolean) ?? '';
      const fix = /^(napi_|node_|uv_|_ZNK?(2v8|4node))/.test(symbol)
        ? `Node ${process.versions.node} does not have it: rebuild the addon for this Node, or use the one it was built for.`
        : 'Add the source file or library that defines it to the build.';
      return `it uses the undefined symbol ${symbol}. ${builtForGlibc(path) ?? fix}`;
    },
  },
  {
    pattern: /did not self-register|Module has no declared entry point/,
    explain: () =>
      'it registers no module with this Node. Check that its source has NAPI_MODULE or NODE_API_MODULE; ' +
      'if it was built for another Node, run `npm rebuild`.',
  },
  {
    pattern:
      /Could not locate the bindings file|No native build was found|Cannot find native binding|Cannot find module '[^']*\.node'/,
    explain: () =>
      'it has no binary for this machine. Build it (`npm rebuild`), or install its platform package.',
  },
  {
    pattern: /Cannot find (?:module|package) '([^']*)'/,
    explain: ([name]) =>
      `it needs the module '${name}', which was not found. Run \`npm install\` and the package's build; ` +
      `if the module is there, ${OPEN_PATH}.`,
  },
];

/** Turns what `require` or `dlopen` threw for the binary or package at `path` into its cause and fix. */
export function explainLoadError(path: string, error: { message: string; code?: string }): string {
  const problem = path.endsWith('.node') ? binaryProblem(path) : undefined;
  if (problem) return problem;
  const quoted = error.message.trim().split('\n').slice(0, 6).join('\n').slice(0, 1000).replace(/^/gm, '  ');
  for (const { pattern, explain } of CAUSES) {
    const match = pattern.exec(`${error.code ?? ''} ${quoted}`);
    if (match) return `Cannot load ${path}: ${explain(match.slice(1), path)}\n${quoted}`;
  }
  return `Cannot load ${path}: it threw while loading. If it needs a variable, pass that with --env.\n${quoted}`;
}

function builtForGlibc(path: string): string | undefined {
  const elf = readElf(path);
  if (!elf || libcOf(elf) !== 'glibc' || hostLibc() !== 'musl') return undefined;
  return 'It is built for glibc, but this system has musl: rebuild it here.';
}
