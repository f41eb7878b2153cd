// Builds and installs what a part needs, the first time that it is asked for.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BENCH, Missing, ROOT } from './places.mjs';

const JAZZER = join(BENCH, 'node_modules/@jazzer.js');
const GLIBC = join(BENCH, 'build/glibc');
const LAST_RELEASE = 'c96264b';
/** These ship no binary that loads on every Linux. */
const COMPILED = ['bigint-buffer', 'node-expat', 'opus-0.7.0', 'opus-0.9.0', 'tree-sitter'];

const run = (cwd, file, ...args) => runWith(cwd, file, args);

export function runWith(cwd, file, args, variables = {}) {
  const env = { ...process.env, JOBS: 'max', npm_config_build_from_source: 'true', ...variables };
  const { status, error, stdout, stderr } = spawnSync(file, args, {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (status !== 0)
    throw new Missing(`${file} ${args.join(' ')} failed:\n${error?.message ?? stdout + stderr}`);
}

function once(prepare) {
  let result;
  return () => (result ??= { value: prepare() }).value;
}

export function build() {
  run(ROOT, 'npm', 'run', 'build');
  run(ROOT, 'npm', 'run', 'build:fixtures');
  run(BENCH, process.execPath, join(ROOT, 'node_modules/cmake-js/bin/cmake-js'), 'build');
}

/** Jazzer.js's script, and what must stand before `node` on its command line. */
export const jazzer = once(() => {
  if (!existsSync(JAZZER)) run(BENCH, 'npm', 'install', '--ignore-scripts');
  const cli = join(JAZZER, 'core/dist/cli.js');
  if (spawnSync(process.execPath, ['-e', 'require(process.argv[1])', join(JAZZER, 'fuzzer')]).status === 0)
    return { cli, loader: [] };

  const sysroot = join(GLIBC, 'x86_64-conda-linux-gnu/sysroot/lib64');
  if (!existsSync(sysroot)) {
    if (spawnSync('micromamba', ['--version']).error)
      throw new Missing(
        'Jazzer.js needs glibc 2.38. Use a newer system, or put micromamba on PATH to fetch one.',
      );
    const packages = ['sysroot_linux-64=2.39', 'libstdcxx'];
    run(
      BENCH,
      'micromamba',
      'create',
      '-y',
      '-p',
      GLIBC,
      '--override-channels',
      '-c',
      'conda-forge',
      ...packages,
    );
  }
  const libraries = `${sysroot}:${join(GLIBC, 'lib')}`;
  return { cli, loader: [join(sysroot, 'ld-linux-x86-64.so.2'), '--library-path', libraries] };
});

/** Gives the folder of the last release, built from this repository's history. */
export const lastRelease = once(() => {
  const folder = join(BENCH, 'build/last-release');
  if (existsSync(join(folder, 'build/Release/binding_fuzz.node'))) return folder;
  mkdirSync(folder, { recursive: true });
  run(ROOT, 'git', 'archive', '--output', join(folder, 'source.tar'), LAST_RELEASE);
  run(folder, 'tar', '-xf', 'source.tar');
  run(folder, 'npm', 'ci', '--ignore-scripts');
  run(folder, 'npm', 'run', 'build');
  return folder;
});

/** Gives the folder that holds their node_modules. */
export const realAddons = once(() => {
  const folder = join(BENCH, 'real');
  const done = join(folder, 'node_modules/.compiled');
  if (existsSync(done)) return folder;
  console.error('Installing and compiling the real addons. This takes a few minutes, once.');
  run(folder, 'npm', 'install', '--ignore-scripts');
  for (const name of COMPILED) {
    const root = join(folder, 'node_modules', name);
    rmSync(join(root, 'build'), { recursive: true, force: true });
    run(folder, 'npm', 'explore', name, '--', 'npm', 'run', 'install', '--if-present');
    const files = readdirSync(root, { recursive: true });
    if (!files.some((file) => /^(pre)?build\/.*\.node$/.test(file)))
      run(folder, 'npm', 'explore', name, '--', 'node-gyp', 'rebuild');
  }
  writeFileSync(done, '');
  return folder;
});
