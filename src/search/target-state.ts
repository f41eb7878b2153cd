// The target as the search sees it: its arenas, with each entry chosen, skipped or kept as a helper.
import { basename } from 'node:path';
import { findCudaHeaders } from '../cuda/headers.js';
import { ADDON } from '../probe/layout.js';
import type { Entry } from '../program/entry.js';
import type { Report } from '../report/report.js';
import { OTHER_SHARD, partition, planOf } from './partition.js';
import type { Venue } from '../executor/executor-config.js';
import { UsageError } from '../support/usage-error.js';
import { readDeclarations } from '../target/declarations.js';
import { readHeaderDeprecations } from '../target/header-deprecations.js';
import { readJsDeprecations } from '../target/js-deprecations.js';
import { checkPatterns, entrySelector } from '../target/select.js';
import type { Declared } from '../target/target.js';
import type { Grounds } from '../crash/outcome-of.js';
import { Arena } from './surface-state.js';
import type { Session } from '../executor/session.js';
import { Subject } from './entry-state.js';
import { survey, type Survey, type Surveyed } from '../executor/inspect.js';

export interface Field extends Survey {
  arenas: Arena[];
  declared: Declared[];
  shard: Report['shard'];
  groundsOf(venue: Venue): Grounds;
}

/** By name, since a worker's paths are not ours. */
export function groundsFor(session: Session, libraries: string[]): (venue: Venue) => Grounds {
  const names = new Set(libraries.map((path) => basename(path)));
  const isTarget = (module: string) =>
    module.endsWith('.node') ? basename(module) !== ADDON : names.has(basename(module));
  return (venue) => ({
    venue,
    isTarget,
    sandboxed: session.setting.sandbox !== undefined,
    standing: session.sanitizer ?? (session.setting.cuda?.gpu && 'cuda'),
  });
}

export async function openField(session: Session): Promise<Field> {
  const { options, target, setting } = session;
  // The first child starts before TypeScript is loaded, which holds this thread.
  const [found, declared, jsDeprecations] = await Promise.all([
    survey(session),
    readDeclarations(target),
    readJsDeprecations(target),
  ]);
  const entries = Object.fromEntries(
    found.realms.map(({ venue, inspection }) => [venue.realm.surface, inspection.entries]),
  );
  const headerDeprecations = readHeaderDeprecations([
    ...options.deprecatedFrom,
    ...(setting.cuda ? findCudaHeaders() : []),
  ]);
  const select = entrySelector({ options, declared, jsDeprecations, headerDeprecations, entries });

  const names = found.realms.flatMap(({ inspection }) => inspection.entries.map(({ name }) => name));
  if (found.crashes.length === 0) {
    if (names.length === 0) throw new UsageError(`${target.path} exports nothing that can be called.`);
    checkPatterns(options, names);
  }
  const chosen = found.realms.flatMap(({ venue, inspection }) =>
    inspection.entries
      .filter((entry) => select(entry, venue.realm.surface).role === 'fuzz')
      .map(({ name }) => name),
  );
  const inShard = partition(chosen, options.shard);
  const groundsOf = groundsFor(
    session,
    found.realms.flatMap(({ inspection }) => inspection.libraries),
  );

  function arenaOf({ venue, inspection, reexported }: Surveyed): Arena {
    const subjectOf = (entry: Entry) => {
      const selection = select(entry, venue.realm.surface);
      const hidden = reexported.has(entry.name);
      const isOthers = selection.role === 'fuzz' && !inShard(entry.name);
      const role = selection.role === 'fuzz' && (hidden || isOthers) ? 'helper' : selection.role;
      const usesDeclarations = !setting.probe || setting.techniques.includes('signatures');
      return new Subject(
        { ...selection, role, hidden, skipped: isOthers ? OTHER_SHARD : selection.skipped },
        options.includeDeprecated,
        usesDeclarations,
      );
    };
    return new Arena(groundsOf(venue), inspection, subjectOf, options.config?.factories ?? []);
  }

  const isNeeded = ({ inspection, reexported }: Surveyed) =>
    inspection.entries.some(({ name }) => !reexported.has(name));
  const arenas = found.realms.filter(isNeeded).map(arenaOf);
  const [exposed, native] = ['public', 'native'].map((name) =>
    arenas.find(({ surface }) => surface === name),
  );
  if (native) exposed?.onDiscovery.push((subject) => hideTwin(subject, native));
  const shard = options.shard && { ...options.shard, plan: planOf(chosen) };
  return { ...found, arenas, declared, shard, groundsOf };
}

/** A native method that the package hands out as it is, on an object, is one entry and not two. */
function hideTwin({ entry }: Subject, native: Arena): void {
  const twin = native.subjects.get(entry.name);
  if (entry.native && twin?.isFuzzed) Object.assign(twin.selection, { hidden: true, role: 'helper' });
}
