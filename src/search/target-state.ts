// The target as the search sees it: its surfaces, with each entry chosen, skipped or kept as a helper.
import type { CrashContext } from '../detect/crash/crash-context.js';
import { findCudaHeaders } from '../executor/cuda/headers.js';
import { crashContextOf } from '../executor/crash-context.js';
import { inspectTarget, type InspectedSurface, type InspectedTarget } from '../executor/inspect.js';
import type { Session } from '../executor/session.js';
import type { Entry } from '../program/entry.js';
import type { Surface } from '../program/program.js';
import type { Report } from '../report/report.js';
import { UsageError } from '../support/usage-error.js';
import { readDeclarations } from '../target/declarations.js';
import { readHeaderDeprecations } from '../target/header-deprecations.js';
import { readJsDeprecations } from '../target/js-deprecations.js';
import type { JsDeprecation } from '../target/js-tags.js';
import { checkPatterns, entrySelector } from '../target/select.js';
import type { Declared } from '../target/target.js';
import { EntryState } from './entry-state.js';
import { OTHER_SHARD, partition, planOf } from './partition.js';
import { SurfaceState } from './surface-state.js';

export interface TargetState extends InspectedTarget {
  surfaces: SurfaceState[];
  declared: Declared[];
  jsDeprecations: JsDeprecation[];
  shard: Report['shard'];
  context: CrashContext;
}

export async function openTargetState(session: Session): Promise<TargetState> {
  const { options, target, executorConfig } = session;
  // The first child starts before TypeScript is loaded, which holds this thread.
  const [found, declared, jsDeprecations] = await Promise.all([
    inspectTarget(session),
    readDeclarations(target),
    readJsDeprecations(target),
  ]);
  const entries = Object.fromEntries(
    found.inspected.map(({ spec, inspection }) => [spec.moduleSet.surface, inspection.entries]),
  );
  const headerDeprecations = readHeaderDeprecations([
    ...options.deprecatedFrom,
    ...(executorConfig.cuda ? findCudaHeaders() : []),
  ]);
  const select = entrySelector({ options, declared, jsDeprecations, headerDeprecations, entries });

  const names = found.inspected.flatMap(({ inspection }) => inspection.entries.map(({ name }) => name));
  if (found.crashes.length === 0) {
    if (names.length === 0) throw new UsageError(`${target.path} exports nothing that can be called.`);
    checkPatterns(options, names);
  }
  const chosen = found.inspected.flatMap(({ spec, inspection }) =>
    inspection.entries
      .filter((entry) => select(entry, spec.moduleSet.surface).role === 'fuzz')
      .map(({ name }) => name),
  );
  const inShard = partition(chosen, options.shard);
  const context = crashContextOf(
    executorConfig,
    found.inspected.flatMap(({ inspection }) => inspection.libraries),
  );

  function surfaceOf({ spec, inspection, reexported }: InspectedSurface): SurfaceState {
    const stateOf = (entry: Entry) => {
      const selection = select(entry, spec.moduleSet.surface);
      const hidden = reexported.has(entry.name);
      const isOthers = selection.role === 'fuzz' && !inShard(entry.name);
      const role = selection.role === 'fuzz' && (hidden || isOthers) ? 'helper' : selection.role;
      const usesDeclarations = !executorConfig.probe || executorConfig.techniques.includes('signatures');
      return new EntryState(
        { ...selection, role, hidden, skipped: isOthers ? OTHER_SHARD : selection.skipped },
        options.includeDeprecated,
        usesDeclarations,
      );
    };
    return new SurfaceState(spec, context, inspection, stateOf, options.config?.factories ?? []);
  }

  const isNeeded = ({ inspection, reexported }: InspectedSurface) =>
    inspection.entries.some(({ name }) => !reexported.has(name));
  const surfaces = found.inspected.filter(isNeeded).map(surfaceOf);
  const [exposed, native] = [surfaceNamed({ surfaces }, 'public'), surfaceNamed({ surfaces }, 'native')];
  if (native) exposed?.onDiscovery.push((state) => hideTwin(state, native));
  const shard = options.shard && { ...options.shard, plan: planOf(chosen) };
  return { ...found, surfaces, declared, jsDeprecations, shard, context };
}

/** A native method that the package hands out as it is, on an object, is one entry and not two. */
function hideTwin({ entry }: EntryState, native: SurfaceState): void {
  const twin = native.entries.get(entry.name);
  if (entry.native && twin?.isFuzzed) Object.assign(twin.selection, { hidden: true, role: 'helper' });
}

export const surfaceNamed = (
  { surfaces }: Pick<TargetState, 'surfaces'>,
  name: Surface,
): SurfaceState | undefined => surfaces.find((surface) => surface.name === name);

export const allEntries = ({ surfaces }: Pick<TargetState, 'surfaces'>): EntryState[] =>
  // flatMap is slow, and a surface may have thousands of entries.
  ([] as EntryState[]).concat(...surfaces.map(({ entries }) => [...entries.values()]));
