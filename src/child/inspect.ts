import { access, readdirSync } from 'node:fs';
import { types } from 'node:util';
import { PHASE, WORD } from '../protocol/journal-layout.js';
import type { Inspection } from '../protocol/messages.js';
import type { ModuleFile } from '../program/program.js';
import { scanBuiltins } from './builtins.js';
import { loadModule } from './load.js';
import { reflect, type Read } from './reflect.js';
import type { Child } from './start.js';
import { Waiter } from './waiter.js';

function threadCount(): number {
  try {
    return readdirSync('/proc/self/task').length;
  } catch {
    return 0;
  }
}

async function tryLoading(
  root: string,
  module: ModuleFile,
): Promise<Inspection['modules'][number] & { exports?: unknown }> {
  try {
    return { ...(await loadModule(root, module)), awaits: module.awaits };
  } catch (thrown) {
    const { message, code } = Object(thrown) as { message?: unknown; code?: unknown };
    if (!module.awaits && (code === 'ERR_REQUIRE_ASYNC_MODULE' || code === 'ERR_REQUIRE_ESM'))
      return tryLoading(root, { ...module, awaits: true });
    return {
      error: { message: String(message ?? thrown), code: typeof code === 'string' ? code : undefined },
    };
  }
}

export async function inspect(child: Child, avoid: number[], prefixes: string[]): Promise<Inspection> {
  const { launch, journal, probe, binaries } = child;
  const { words } = journal;
  // libuv starts its pool anew after a fork, so those threads must not count as the target's.
  await new Promise((resolve) => access('.', resolve));
  const threadsBefore = threadCount();
  const modules = [];
  for (const module of launch.moduleSet.modules)
    modules.push(await tryLoading(launch.moduleSet.root, module));
  const isAtRest = await new Waiter(probe).untilIdle();

  words[WORD.phase] = PHASE.setup;
  let reads = 0;
  const read: Read = (holder, key) => {
    if (avoid.includes(++reads)) return undefined;
    words[WORD.index] = words[WORD.beat] = reads;
    journal.flush?.();
    return Reflect.get(holder, key) as unknown;
  };
  scanBuiltins();
  const found = reflect(
    modules.map(({ exports }) => exports),
    prefixes,
    read,
  );
  const reexported = (launch.moduleSet.surface === 'public' ? binaries : []).flatMap(({ path, exports }) =>
    [...reflect([exports], [], read).callables]
      .filter(([callable]) => found.callables.has(callable))
      .map(([, name]): [string, string] => [path, name]),
  );
  return {
    type: 'inspection',
    entries: found.entries,
    classes: found.classes,
    properties: found.properties,
    constants: found.constants,
    reexported,
    libraries: binaries.flatMap((binary) => binary.modules),
    modules: modules.map(({ error, awaits, exports }) => ({
      error,
      awaits,
      isEsm: types.isModuleNamespaceObject(exports),
    })),
    threaded: !isAtRest || threadCount() > threadsBefore,
    usesNodeApi: (probe?.nativeCount() ?? 0) > 0,
    limits: [...found.limits],
  };
}
