// Prints a user's own script with what it needs to run as it did where it lay, on whichever build of the target.
import { printText, quote } from './literals.js';
import { mayHoldMask } from './masks.js';
import type { GivenScript, ModuleFile } from './program.js';

const MOST_LINES_SHOWN = 40;
const MOST_LINE_LENGTH = 200;

function importOf([name, { file, awaits }]: [string, ModuleFile]): string {
  const path = `path.join(target, ${quote(file)})`;
  // An `import()` cannot wait until the script asks for it.
  const load = awaits
    ? `await import(url.pathToFileURL(${path})).then((all) => () => all)`
    : `() => require(${path})`;
  return `    [${quote(name)}, ${load}],`;
}

/** A mask may stand anywhere in the code, so it is filled in before that is parsed. */
const printCode = (code: string) =>
  mayHoldMask(code) ? `await eval(${printText(`(async () => {\n${code}\n})()`)});` : code;

/** The lines after the one that defines `target`. They may not be strict, since the script may not be. */
export const printGiven = ({ file, code, imports }: GivenScript): string =>
  `const script = (require, module, exports, __filename, __dirname, importMeta) => async function () {
${printCode(code)}
};

(async () => {
  const [fs, os, path, url] = ['fs', 'os', 'path', 'url'].map((name) => require(\`node:\${name}\`));
  const filename = path.resolve(target, ${quote(file)});
  const dirname = path.dirname(filename);
  const imports = new Map([
${Object.entries(imports).map(importOf).join('\n')}
  ]);
  // Relative paths find the files beside the target and the script, and new files do no harm.
  process.chdir(fs.mkdtempSync(path.join(os.tmpdir(), 'repro-')));
  for (const folder of [fs.statSync(target).isFile() ? path.dirname(target) : target, dirname])
    try {
      for (const name of fs.readdirSync(folder)) if (!fs.existsSync(name)) fs.symlinkSync(path.join(folder, name), name);
    } catch {}
  const plain = require('node:module').createRequire(filename);
  const load = Object.assign((name) => (imports.has(name) ? imports.get(name)() : plain(name)), plain);
  const meta = { url: url.pathToFileURL(filename).href, filename, dirname };
  await script(load, module, exports, filename, dirname, meta)();
})();
`;

/** Its start, for a reader. */
export function printGivenExcerpt({ file, code }: GivenScript): string {
  const lines = code.trim().split('\n');
  const shown = lines
    .slice(0, MOST_LINES_SHOWN)
    .map((line) => (line.length > MOST_LINE_LENGTH ? `${line.slice(0, MOST_LINE_LENGTH)}…` : line));
  return [
    `// ${quote(file)}, as it was given`,
    ...shown,
    ...(lines.length > shown.length ? ['// …'] : []),
  ].join('\n');
}
