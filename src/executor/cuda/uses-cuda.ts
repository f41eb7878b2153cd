import { basename } from 'node:path';
import type { CudaUse } from '../../protocol/cuda-settings.js';
import { libraryPaths } from '../sandbox/library-paths.js';
import { withElfFile } from '../../target/elf-file.js';
import { readElf, type Elf } from '../../target/elf.js';

const DRIVER = /^libcuda\.so/;
/** The runtime, and the libraries that carry one inside. */
const RUNTIME = /^lib(cudart|cublas|cudnn|cufft|curand|cusolver|cusparse|nccl|npp|nvjpeg|nvinfer)\w*[-.]/;
const CHUNK_BYTES = 8 * 2 ** 20;

function mentions(path: string, elf: Elf, text: string): boolean {
  const data = elf.sections.find(({ name }) => name === '.rodata');
  const found = withElfFile(path, (file) => {
    const start = data?.offset ?? 0;
    const end = Math.min(data ? start + data.size : Infinity, file.size);
    for (let at = start; at < end; at += CHUNK_BYTES) {
      if (file.read(at, Math.min(CHUNK_BYTES + text.length, end - at)).bytes.includes(text)) return true;
    }
    return false;
  });
  return found ?? false;
}

function useOf(path: string): CudaUse | undefined {
  const elf = readElf(path);
  if (!elf) return undefined;
  const needed = elf.needed.map((name) => basename(name));
  if (needed.some((name) => DRIVER.test(name))) return 'driver';
  if (needed.some((name) => RUNTIME.test(name))) return 'runtime';
  // The driver's file name may be put together at run time, but its functions are looked up by theirs.
  if (!mentions(path, elf, 'libcuda.so') && !mentions(path, elf, 'cuInit')) return undefined;
  // The static runtime shows no symbol, but it has the names of its errors.
  return mentions(path, elf, 'cudaErrorInsufficientDriver') ? 'runtime' : 'dlopen';
}

/** How these binaries, or the libraries that come with them, get to CUDA. Undefined if they do not. */
export function usesCuda(binaries: string[], env = process.env): CudaUse | undefined {
  const uses = libraryPaths(binaries, env).map(useOf);
  return (['driver', 'runtime', 'dlopen'] as const).find((use) => uses.includes(use));
}

/** The cause and the fix, if this message of the loader says that the driver is missing. */
export function explainMissingDriver(path: string, message: string): string | undefined {
  if (!/libcuda\.so[.\d]*: cannot open shared object|loading shared library libcuda\.so/.test(message))
    return undefined;
  return (
    `Cannot load ${path}: it is linked to the NVIDIA driver (libcuda.so.1), and this machine has none. ` +
    'Run on a machine with a GPU; a container needs --gpus all. To fuzz its argument handling here, copy the ' +
    "toolkit's lib64/stubs/libcuda.so to a folder as libcuda.so.1 and put that folder in LD_LIBRARY_PATH."
  );
}
