import { quote } from './literals.js';
import { moduleName, printStatements } from './print.js';
import { printGiven, printGivenExcerpt } from './print-given.js';
import { describeWorkers, indent, withWorkers } from './print-workers.js';
import type { Program, ModuleSet } from './program.js';
import { variablesIn } from './rewrite-texts.js';
import { contentsOf, isConfigured } from './walk.js';

/** What statements may call. A script holds only those that it uses. */
const HELPERS: Record<string, string> = {
  collect: `require('node:v8').setFlagsFromString('--expose-gc');
const gc = require('node:vm').runInNewContext('gc');
const turn = () => new Promise(setImmediate);
const collect = () => turn().then(() => gc()).then(turn).then(turn);`,
  stall: `// Keeps the thread pool busy for a moment, so that the addon's work stays pending.
function stall() {
  for (let thread = 0; thread < 4; thread++) require('node:crypto').pbkdf2('', '', 1e5, 8, 'sha512', () => {});
}`,
  detach: `function detach(view) {
  const buffer = view.buffer ?? view;
  try { new Uint8Array(buffer); } catch { return view; }
  if (buffer.byteLength > 0 || view !== buffer) structuredClone(buffer, { transfer: [buffer] });
  return view;
}`,
  filled: `const filled = (buffer, hex, offset) => Buffer.from(buffer).fill(hex, offset, buffer.byteLength, 'hex').buffer;`,
  file: `const file = (path, hex) => (require('node:fs').writeFileSync(path, hex, 'hex'), path);`,
  once: `const ran = new Set();
const once = (key, steps) => ran.has(key) || (ran.add(key), steps());`,
  symbolOf: `const symbolOf = (object, name) =>
  Object.getOwnPropertySymbols(object).find((symbol) => (symbol.description ?? '') === name) ??
  symbolOf(Object.getPrototypeOf(object), name);`,
};

const FOLDER = "const folder = require('node:fs').mkdtempSync(`${require('node:os').tmpdir()}/repro-`);";

const calls = (statements: string[], name: string) =>
  statements.some((statement) => new RegExp(`(?<![.\\w$])${name}\\(`).test(statement));

function body(program: Program, forReading: boolean): string[] {
  const needsFolder = !forReading && contentsOf(program.steps).values.some(({ kind }) => kind === 'path');
  const statements = [...(needsFolder ? [FOLDER] : []), ...printStatements(program)];
  if (!program.repeat) return statements;
  const reset = !forReading && calls(statements, 'once') ? ['ran.clear();'] : [];
  return [
    `for (let round = 0; round < ${program.repeat}; round++) {`,
    ...indent([...reset, ...statements]),
    '}',
  ];
}

/** Whether the script runs code of the config file. */
export const needsConfig = ({ steps }: Program, { config }: ModuleSet): boolean =>
  config !== undefined &&
  (config.setup ||
    contentsOf(steps).steps.some(({ op }) => op === 'factory') ||
    contentsOf(steps).values.some(isConfigured));

function loading(program: Program, moduleSet: ModuleSet): string[] {
  const { modules, config } = moduleSet;
  const contents = contentsOf(program.steps);
  const exported = contents.values.flatMap((value) => (value.kind === 'export' ? value.module : []));
  const url = (path: string) => `require('node:url').pathToFileURL(${path})`;
  // All up to the last one used: a module may count on what an earlier one did as it loaded.
  const lines = modules.slice(0, Math.max(0, ...exported) + 1).map(({ file, awaits }, index) => {
    const path =
      file === ''
        ? 'target'
        : `\`\${target}/\` + ${quote(file)}`.replace(/^`(.*)` \+ '([\w@./-]*)'$/, '`$1$2`');
    return `const ${moduleName(index)} = ${awaits ? `await import(${url(path)})` : `require(${path})`};`;
  });
  if (!config || !needsConfig(program, moduleSet)) return lines;
  return [
    ...lines,
    `const config = await import(${url(quote(config.file))}).then((loaded) => loaded.default?.default ?? loaded.default ?? loaded);`,
    ...(config.setup ? ['await config.setup(addon);'] : []),
  ];
}

const LAST_LINES = {
  return: [],
  exit: ['process.exit();'],
  worker: ["parentPort.postMessage('done');", 'setInterval(() => {}, 1000);'],
};

/** The whole of a repro.cjs. */
export function printScript(program: Program, moduleSet: ModuleSet): string {
  const target = `const target = require('node:path').resolve(process.env.BINDING_FUZZ_TARGET ?? ${quote(moduleSet.root)});`;
  const needs = variablesIn(program).map(
    (name) =>
      `if (process.env.${name} === undefined) throw new Error('This script needs the variable ${name}.');`,
  );
  if (program.script) return [target, ...needs, '', printGiven(program.script)].join('\n');
  const statements = body(program, false);
  const tolerance = program.tolerant ? ["process.on('uncaughtException', () => {});"] : [];
  let main = [
    ...tolerance,
    ...loading(program, moduleSet),
    '',
    ...statements,
    ...(program.workers ? [] : LAST_LINES[program.ending ?? 'return']),
  ];
  if (program.workers) main = withWorkers(main, program.workers);
  else if (main.some((line) => /\bawait /.test(line)))
    main = ['async function main() {', ...indent(main), '}', 'main();'];
  if (program.ending === 'worker' && !program.workers) {
    main = [
      "const { Worker, isMainThread, parentPort } = require('node:worker_threads');",
      'if (isMainThread) {',
      '  const worker = new Worker(__filename);',
      "  worker.on('message', () => worker.terminate());",
      '} else {',
      ...indent(main),
      '}',
    ];
  }
  const helpers = Object.entries(HELPERS).flatMap(([name, source]) =>
    calls(statements, name) ? [source, ''] : [],
  );
  return ["'use strict';", target, ...needs, ...(helpers.length > 0 ? ['', ...helpers] : []), ...main, '']
    .map((line) => line.trimEnd())
    .join('\n');
}

const ENDINGS = {
  return: '// …and the process ends with these alive',
  exit: 'process.exit();',
  worker: '// …all in a worker thread, which is then terminated',
};

/** The calls alone, for a reader. */
export function printExcerpt(program: Program): string {
  if (program.script) return printGivenExcerpt(program.script);
  const lines = body(program, true).filter((line) => !line.startsWith('globalThis.alive'));
  if (lines.length === 0) lines.push('require(target);');
  const ending = program.workers
    ? describeWorkers(program.workers)
    : program.ending && ENDINGS[program.ending];
  return [...lines, ...(ending ? [ending] : [])].join('\n');
}
