import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { entriesOf, isFile, realPaths } from '../../support/files.js';

type Environment = Record<string, string | undefined>;

/** NVIDIA's installer, Debian and conda each lay a toolkit out in some of these ways. */
const LIBRARIES = [
  ...['lib64', 'lib', 'extras/CUPTI/lib64'],
  ...['x86_64-linux-gnu', 'aarch64-linux-gnu'].map((machine) => `lib/${machine}`),
  ...['x86_64-linux', 'sbsa-linux'].map((machine) => `targets/${machine}/lib`),
];
/** The program itself, beside its libraries. What lies in bin/ is usually a script that runs it. */
const SANITIZERS = ['compute-sanitizer', 'lib/nvidia-cuda-toolkit/compute-sanitizer', 'bin'];

function foldersIn(list = ''): string[] {
  return list.split(delimiter).filter(isAbsolute);
}

/** Where a toolkit may lie, the likeliest first. */
export function toolkitRoots(env: Environment): string[] {
  const programs = foldersIn(env.PATH)
    .flatMap((folder) => [join(folder, 'nvcc'), join(folder, 'compute-sanitizer')])
    .flatMap(realPaths);
  const roots = [env.CUDA_HOME, env.CUDA_PATH, ...programs.map((file) => dirname(dirname(file)))];
  return [...roots.filter((root): root is string => !!root), '/usr/local/cuda', '/opt/cuda', '/usr'];
}

/** Every CUPTI to be found, the likeliest first. Only trying tells which suits the driver. */
export const findCuptis = (env: Environment): string[] => findLibraries(env, 'libcupti.so');

/** An addon may open NVRTC by name, so that nothing in its binary leads to the file. */
export const findCompilers = (env: Environment): string[] => findLibraries(env, 'libnvrtc.so');

function findLibraries(env: Environment, start: string): string[] {
  const folders = [
    ...toolkitRoots(env).flatMap((root) => LIBRARIES.map((folder) => join(root, folder))),
    ...foldersIn(env.LD_LIBRARY_PATH),
  ];
  const files = folders.flatMap((folder) =>
    entriesOf(folder).flatMap(({ name }) => (name.startsWith(start) ? realPaths(join(folder, name)) : [])),
  );
  return [...new Set(files)];
}

export function findSanitizer(env: Environment): string | undefined {
  return toolkitRoots(env)
    .flatMap((root) => SANITIZERS.map((folder) => join(root, folder, 'compute-sanitizer')))
    .flatMap(realPaths)
    .find(isFile);
}
