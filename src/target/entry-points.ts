import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isFile, relativePath } from '../support/files.js';
import { isRecord, textOf } from '../support/unknown.js';
import { installPlaces, isPackage, peekManifest, type Manifest } from './manifest.js';
import type { Target } from './target.js';

const SCRIPT = /\.([cm]?js|node)$/;
const DECLARATION = /\.d\.[cm]?ts$/;
const CONDITIONS = ['node-addons', 'node', 'module-sync', 'default'];
/** In order of preference: `require` loads faster, and is what a script can use without `await`. */
const LOADERS = ['require', 'import'];

/** A package's entry points as Node resolves them, and their declarations as TypeScript does. */
export function readEntryPoints(root: string, manifest: Manifest): Pick<Target, 'entryPoints' | 'types'> {
  const entryPoints: Target['entryPoints'] = [];
  const types: Target['types'] = [];
  const commands = isRecord(manifest.bin) ? Object.values(manifest.bin) : [manifest.bin];
  const seen = new Set(commands.map((command) => resolve(root, textOf(command) ?? '')));

  for (const [subpath, mapping] of subpathsOf(manifest.exports ?? mainOf(root, manifest))) {
    const found = LOADERS.map((loader) => ({
      loader,
      file: targetsOf(root, mapping, [loader]).find((file) => SCRIPT.test(file) && isFile(file)),
    })).find(({ file }) => file !== undefined);
    if (!found?.file || (subpath !== '.' && seen.has(found.file))) continue;
    for (const file of LOADERS.flatMap((loader) => targetsOf(root, mapping, [loader]))) seen.add(file);
    entryPoints.push({ subpath, file: relativePath(root, found.file) });

    const own = [
      ...targetsOf(root, mapping, [found.loader, 'types']).filter((file) => DECLARATION.test(file)),
      ...(subpath === '.' ? namedTypes(root, manifest) : []),
      ...declarationsBeside(found.file),
      ...(subpath === '.' ? declarationsBeside(join(root, 'index.js')) : []),
    ].find(isFile);
    const file = own ?? communityTypes(root, manifest, subpath);
    if (file) types.push({ subpath, file, origin: own ? 'own' : 'borrowed' });
  }
  return { entryPoints, types };
}

/** The names under which the declarations of a script or binary may lie beside it. */
export function declarationsBeside(file: string): string[] {
  const stem = file.replace(SCRIPT, '');
  const kind = /\.([cm])js$/.exec(file)?.[1] ?? '';
  const forBinary = file.endsWith('.node') ? ['.node.d.ts', '.d.node.ts'] : [];
  return [...forBinary, `.d.${kind}ts`, '.d.ts', '.d.cts', '.d.mts'].map((ending) => stem + ending);
}

function mainOf(root: string, manifest: Manifest): string | undefined {
  const main = resolve(root, textOf(manifest.main) ?? 'index');
  const endings = ['', '.js', '.node', '/index.js', '/index.node'];
  return [...endings.map((ending) => main + ending), join(root, 'index.js')].find(isFile);
}

/** The main one first. */
function subpathsOf(exports: unknown): [string, unknown][] {
  if (!isRecord(exports) || !Object.keys(exports).some((key) => key.startsWith('.'))) return [['.', exports]];
  const others = Object.entries(exports).filter(([key]) => key.startsWith('./') && !/\*|\/$/.test(key));
  return [['.', exports['.']], ...others];
}

/** The files that an `exports` value gives under these conditions, in the order in which Node tries them. */
function targetsOf(root: string, mapping: unknown, conditions: string[]): string[] {
  const walk = (value: unknown): (string | null)[] => {
    if (value === null || typeof value === 'string') return [value];
    if (Array.isArray(value)) return value.flatMap(walk);
    if (!isRecord(value)) return [];
    return Object.entries(value).flatMap(([condition, inner]) =>
      conditions.includes(condition) || CONDITIONS.includes(condition) ? walk(inner) : [],
    );
  };
  const files: string[] = [];
  for (const target of walk(mapping)) {
    if (target === null) break;
    files.push(resolve(root, target));
  }
  return files;
}

function namedTypes(root: string, manifest: Manifest): string[] {
  const named = textOf(manifest.types) ?? textOf(manifest.typings);
  if (!named) return [];
  const path = resolve(root, named);
  return /\.[cm]?ts$/.test(path) ? [path] : [...declarationsBeside(path), join(path, 'index.d.ts')];
}

function communityTypes(root: string, manifest: Manifest, subpath: string): string | undefined {
  const name = textOf(manifest.name)?.replace(/^@([^/]+)\//, '$1__');
  const folder = name && installPlaces(`@types/${name}`, root).find(isPackage);
  if (!folder) return undefined;
  const named = subpath === '.' ? namedTypes(folder, peekManifest(folder)) : [];
  const path = join(folder, subpath);
  const file = [...named, join(path, 'index.d.ts'), ...declarationsBeside(path)].find(isFile);
  return file && realpathSync(file);
}
