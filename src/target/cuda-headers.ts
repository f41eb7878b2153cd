import { realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { isFile } from '../support/files.js';

const HEADERS = ['cuda.h', 'cuda_runtime_api.h', 'cudaGL.h', 'cuda_gl_interop.h'];
/** NVIDIA's installer, Debian and conda each lay a toolkit out in one of these ways. */
const INCLUDES = [
  'include',
  'targets/x86_64-linux/include',
  'targets/sbsa-linux/include',
  'targets/aarch64-linux/include',
];

/** The API headers of the first CUDA toolkit found, or none. */
export function findCudaHeaders(env = process.env, fallback = '/usr/local/cuda'): string[] {
  const compilers = (env.PATH ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => join(folder, 'nvcc'))
    .filter(isFile)
    .flatMap((file) => [realpathSync(file), file]);
  const roots = [env.CUDA_HOME, env.CUDA_PATH, ...compilers.map((file) => dirname(dirname(file))), fallback];
  const found = roots
    .flatMap((root) => (root ? INCLUDES.map((folder) => join(root, folder)) : []))
    .map((folder) => HEADERS.map((name) => join(folder, name)).filter(isFile));
  return found.find((files) => files.length > 0) ?? [];
}
