// Hands a script the recorder's views whenever it loads the target, in whichever way.
import Module, { createRequire } from 'node:module';
import { join } from 'node:path';
import type { ModuleFile, Surface } from '../../program/program.js';
import type { RecordedSurface } from '../../protocol/recording.js';
import { realPaths } from '../../support/files.js';
import type { RecorderOutput } from './call-log.js';
import { Recorder } from './recorder.js';

const require = createRequire(import.meta.url);

function fileOf(root: string, { file }: ModuleFile): string | undefined {
  try {
    return require.resolve(join(root, file));
  } catch {
    return undefined;
  }
}

export interface Recorders {
  all: Recorder[];
  /** Gives what to export in place of `exports`, if `file` is a module of that surface. */
  adopt(surface: Surface, file: string, exports: unknown): unknown;
}

/** Must come before the target loads. */
export function installRecorders(surfaces: RecordedSurface[], output: RecorderOutput): Recorders {
  const all = surfaces.map((surface) => new Recorder(surface, output));
  const files = surfaces.map(({ moduleSet: { root, modules } }) =>
    modules.map((module) => fileOf(root, module)),
  );

  function adopt(surface: Surface, file: string, exports: unknown): unknown {
    const at = surfaces.findIndex(({ moduleSet }) => moduleSet.surface === surface);
    const index = files[at]?.indexOf(file) ?? -1;
    return index < 0 ? exports : all[at]!.adopt(index, exports);
  }

  const dlopen = process.dlopen.bind(process);
  process.dlopen = (module: { exports?: unknown }, path, ...flags) => {
    dlopen(module, path, ...flags);
    module.exports = adopt('native', realPaths(path)[0] ?? path, module.exports);
  };

  // `import` reads a CommonJS module's exports after this too.
  const prototype = Module.prototype as Module & { load: (this: Module, file: string) => void };
  const { load } = prototype;
  prototype.load = function (file) {
    load.call(this, file);
    const exports = adopt('public', file, this.exports);
    if (exports !== this.exports) this.exports = exports;
  };
  return { all, adopt };
}
