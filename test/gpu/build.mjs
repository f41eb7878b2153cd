// Builds the CUDA fixture and the CUDA example where nvcc exists. Prints only when a build fails.
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const cmakeJs = createRequire(import.meta.url).resolve('cmake-js/bin/cmake-js');
const hasNvcc = spawnSync('nvcc', ['--version']).status === 0;

for (const project of hasNvcc ? ['fixture', '../../examples/cuda'] : []) {
  const cwd = join(import.meta.dirname, project);
  const build = spawnSync(process.execPath, [cmakeJs, 'build'], { cwd, encoding: 'utf8' });
  if (build.status !== 0) throw new Error(`${cwd} does not build:\n${build.stdout}${build.stderr}`);
}
