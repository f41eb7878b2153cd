// Loads the target in children, to learn what it exports and which binaries are behind it.
import { basename, dirname, join } from 'node:path';
import { explainMissingDriver } from './cuda/uses-cuda.js';
import type { ModuleFile, ModuleSet } from '../program/program.js';
import type { Inspection } from '../protocol/messages.js';
import { plainNote, type NoteDraft } from '../protocol/note-draft.js';
import type { Run } from '../protocol/outcome.js';
import { realPaths, relativePath } from '../support/files.js';
import { UsageError } from '../support/usage-error.js';
import { explainLoadError } from '../target/resolve.js';
import { isUnpacked } from '../target/unpacked.js';
import type { LaunchSpec } from './executor-config.js';
import type { Session } from './session.js';

export interface InspectedSurface {
  spec: LaunchSpec;
  inspection: Inspection;
  /** What the names of each module's entries start with. */
  prefixes: string[];
  /** For the native surface, the entries that the package exports as they are. */
  reexported: Set<string>;
}

export interface InspectedTarget {
  inspected: InspectedSurface[];
  binaries: string[];
  /** A load that ended its process. */
  crashes: { spec: LaunchSpec; run: Run }[];
  notes: NoteDraft[];
}

const MOST_LETHAL_GETTERS = 32;

const stemOf = (binary: string) => basename(binary).split('.')[0]!;

export const explainLoadFailure = (path: string, error: { message: string; code?: string }): string =>
  explainMissingDriver(path, error.message) ?? explainLoadError(path, error);

export async function inspectTarget(session: Session): Promise<InspectedTarget> {
  const { target, options, candidates, executorConfig } = session;
  const found: InspectedTarget = { inspected: [], binaries: [], crashes: [], notes: [] };
  const problems: string[] = [];
  const unpacked = new Set<string>();
  let configured = false;

  async function inspect(moduleSet: ModuleSet, prefixes: string[]): Promise<InspectedSurface | undefined> {
    const spec: LaunchSpec = { moduleSet, classes: [], preload: false };
    const avoid: number[] = [];
    for (;;) {
      const run = await session.executors[0]!.runFresh(
        spec,
        { type: 'inspect', avoid, prefixes, names: [] },
        options.timeoutMs,
      );
      const inspection = run.messages.find((message) => message.type === 'inspection');
      const paths = run.messages.flatMap((message) => (message.type === 'binary' ? message.path : []));
      found.binaries.push(...paths.filter((path) => !isUnpacked(path)).flatMap(realPaths));
      for (const path of [...paths, ...(inspection?.libraries ?? [])].filter(isUnpacked)) unpacked.add(path);
      if (inspection) return accept(moduleSet, prefixes, inspection, avoid.length);
      const error = run.messages.find((message) => message.type === 'error');
      if (error) throw new UsageError(`Cannot list the exports of ${target.path}: ${error.message}`);
      if (run.exit?.phase !== 'setup' || avoid.length === MOST_LETHAL_GETTERS)
        return void found.crashes.push({ spec, run });
      avoid.push(run.index);
    }
  }

  async function accept(
    moduleSet: ModuleSet,
    prefixes: string[],
    inspection: Inspection,
    lethal: number,
  ): Promise<InspectedSurface | undefined> {
    const errors = inspection.modules.map(
      ({ error }, at) =>
        error && explainLoadFailure(join(moduleSet.root, moduleSet.modules[at]!.file), error),
    );
    problems.push(...errors.filter((error) => error !== undefined));
    const loads = (_: unknown, at: number) => errors[at] === undefined;
    if (errors.some(Boolean))
      return errors.every(Boolean)
        ? undefined
        : inspect({ ...moduleSet, modules: moduleSet.modules.filter(loads) }, prefixes.filter(loads));

    for (const limit of inspection.limits)
      found.notes.push(plainNote('reflection-limit', `the exports go beyond the limit on ${limit}`));
    if (lethal > 0)
      found.notes.push(
        plainNote(
          'reflection-limit',
          `reading ${lethal} of the exports ends the process, so they are not listed`,
        ),
      );
    const modules = moduleSet.modules.map(({ file }, at): ModuleFile => ({
      file,
      ...(inspection.modules[at]?.awaits && { awaits: true }),
    }));
    // The config file's code is written for the surface that the user named.
    const hasCode =
      options.config &&
      (options.config.setup || options.config.factories.length > 0 || options.config.hasSampleFunctions);
    const isNamed = !configured && (moduleSet.surface === 'native' || options.surface !== 'native');
    const config =
      hasCode && isNamed ? { file: options.config!.file, setup: options.config!.setup } : undefined;
    configured ||= isNamed;
    const preload =
      !inspection.threaded &&
      !executorConfig.cuda?.gpu &&
      (!executorConfig.sandbox || executorConfig.sandbox.scopesSignals);
    return {
      spec: { moduleSet: { ...moduleSet, modules, config }, classes: inspection.classes, preload },
      inspection,
      prefixes,
      reexported: new Set(),
    };
  }

  let exposed: InspectedSurface | undefined;
  if (target.entryPoints.length > 0) {
    const prefixes = target.entryPoints.map(({ subpath }) => (subpath === '.' ? '' : `${subpath.slice(2)}.`));
    exposed = await inspect(
      { surface: 'public', root: target.path, modules: target.entryPoints.map(({ file }) => ({ file })) },
      prefixes,
    );
    if (exposed && options.surface !== 'native') found.inspected.push(exposed);
  }

  // One that is loaded late lies beside the others, or is the only one.
  const loaded = found.binaries;
  const late = candidates.filter(
    (path) => loaded.length === 0 || loaded.some((other) => dirname(other) === dirname(path)),
  );
  const isOwn = (path: string) => candidates.includes(path) || path.startsWith(`${target.path}/`);
  const binaries = [...new Set([...loaded.filter(isOwn), ...late, ...loaded])];
  if (binaries.length === 0 && unpacked.size === 0 && found.crashes.length === 0)
    throw new UsageError(
      problems[0] ?? `${target.path} loads no native addon, and holds no .node file for this machine.`,
    );

  if (
    binaries.length > 0 &&
    found.crashes.length === 0 &&
    (options.surface !== 'public' || target.entryPoints.length === 0)
  ) {
    const prefixes = binaries.map((path, at) => (at === 0 ? '' : `${stemOf(path)}.`));
    const modules = binaries.map((path) => ({ file: relativePath(target.path, path).replace(/^\.$/, '') }));
    const native = await inspect({ surface: 'native', root: target.path, modules }, prefixes);
    for (const [path, name] of options.surface === 'both' ? (exposed?.inspection.reexported ?? []) : [])
      native?.reexported.add(`${prefixes[binaries.indexOf(realPaths(path)[0] ?? '')] ?? ''}${name}`);
    if (native) found.inspected.push(native);
  }
  // No script could load an unpacked binary by itself.
  if (binaries.length === 0 && unpacked.size > 0 && options.surface === 'native')
    throw new UsageError(
      `${target.path} unpacks its binary as it loads, so only its JavaScript API can be called. Leave out --surface native.`,
    );
  if (found.inspected.length === 0 && found.crashes.length === 0)
    throw new UsageError(problems[0] ?? `Cannot load ${target.path}.`);
  found.notes.push(...(executorConfig.cuda?.setup.notes ?? []).map((note) => plainNote('gpu', note)));
  found.notes.push(...problems.map((problem) => plainNote('load', problem)));
  return { ...found, binaries: [...binaries, ...[...unpacked].flatMap(realPaths)] };
}
