import type { Probe } from '../protocol/probe.js';

export interface LoadedBinary {
  path: string;
  exports: unknown;
  /** The binary and the libraries that came with it. */
  modules: string[];
}

/** Tells of every addon that this process loads from now on, whenever and however it does so. */
export function watchBinaries(probe: Probe | undefined, onLoad: (binary: LoadedBinary) => void): void {
  const dlopen = process.dlopen.bind(process);
  process.dlopen = (module: { exports?: unknown }, path, ...flags) => {
    dlopen(module, path, ...flags);
    const modules = probe?.adoptModules() ?? [];
    probe?.watchCrashes();
    onLoad({ path, exports: module.exports, modules });
  };
}
