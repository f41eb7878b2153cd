import { join } from 'node:path';
import { isFile } from '../../support/files.js';
import { toolkitRoots } from './toolkit.js';

const HEADERS = ['cuda.h', 'cuda_runtime_api.h', 'cudaGL.h', 'cuda_gl_interop.h'];
/** NVIDIA's installer, Debian and conda each lay a toolkit out in one of these ways. */
const INCLUDES = [
  'include',
  'targets/x86_64-linux/include',
  'targets/sbsa-linux/include',
  'targets/aarch64-linux/include',
];

/** The API headers of the first CUDA toolkit found, or none. */
export function findCudaHeaders(roots = toolkitRoots(process.env)): string[] {
  const found = roots
    .flatMap((root) => INCLUDES.map((folder) => join(root, folder)))
    .map((folder) => HEADERS.map((name) => join(folder, name)).filter(isFile));
  return found.find((files) => files.length > 0) ?? [];
}
