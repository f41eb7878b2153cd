// Module hooks for a recorded command. An ES module's exports cannot be replaced, so another module stands before it.
import type { InitializeHook, LoadHook, ResolveHook } from 'node:module';
import { RECORD_PLAN, type RecordPlan } from '../../protocol/recording.js';

const MARK = '?recorded';

let entryPoints: RecordPlan['esm'] = [];

export const initialize: InitializeHook<RecordPlan['esm']> = (data) => void (entryPoints = data);

/** The package's own modules may import an entry point in a cycle, which only the real one survives. */
const loading = new Set<string>();

export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context);
  const { parentURL = '' } = context;
  if (parentURL.endsWith(MARK) || loading.has(parentURL)) {
    loading.add(resolved.url);
    return resolved;
  }
  const isEntryPoint = entryPoints.some(({ url }) => url === resolved.url);
  return isEntryPoint ? { ...resolved, url: resolved.url + MARK } : resolved;
};

export const load: LoadHook = (url, context, next) => {
  const entryPoint = entryPoints.find((one) => one.url + MARK === url);
  if (!entryPoint) return next(url, context);
  const real = JSON.stringify(entryPoint.url);
  const source = [
    `import * as real from ${real};`,
    `export * from ${real};`,
    `const view = globalThis[Symbol.for(${JSON.stringify(RECORD_PLAN)})](${real}, real);`,
    ...entryPoint.names.map((name, at) => {
      const quoted = JSON.stringify(name);
      return `const export${at} = view[${quoted}]; export { export${at} as ${quoted} };`;
    }),
  ];
  return { format: 'module', source: source.join('\n'), shortCircuit: true };
};
