// Module hooks for a recorded command. An ES module's exports cannot be replaced, so another module stands before it.
import type { LoadFnOutput, LoadHook, ResolveFnOutput, ResolveHook } from 'node:module';
import { RECORD_PLAN, type RecordPlan } from '../../protocol/recording.js';

const MARK = '?recorded';

let entryPoints: RecordPlan['esm'] = [];

export const initialize = (data: RecordPlan['esm']): void => void (entryPoints = data);

/** The package's own modules may import an entry point in a cycle, which only the real one survives. */
const loading = new Set<string>();

function redirect(resolved: ResolveFnOutput, parentURL = ''): ResolveFnOutput {
  if (parentURL.endsWith(MARK) || loading.has(parentURL)) {
    loading.add(resolved.url);
    return resolved;
  }
  const isEntryPoint = entryPoints.some(({ url }) => url === resolved.url);
  return isEntryPoint ? { ...resolved, url: resolved.url + MARK } : resolved;
}

function standIn(url: string): LoadFnOutput | undefined {
  const entryPoint = entryPoints.find((one) => one.url + MARK === url);
  if (!entryPoint) return undefined;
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
}

/** For `register`, which runs hooks in a thread of their own. */
export const resolve: ResolveHook = async (specifier, context, next) =>
  redirect(await next(specifier, context), context.parentURL);

export const load: LoadHook = (url, context, next) => standIn(url) ?? next(url, context);

type Context = Parameters<ResolveHook>[1];

/** For `registerHooks`. They see `require` too, which is recorded without them. */
export const inThread = {
  load,
  resolve(
    specifier: string,
    context: Context,
    next: (specifier: string, context: Context) => ResolveFnOutput,
  ) {
    const resolved = next(specifier, context);
    return [...context.conditions].includes('import') ? redirect(resolved, context.parentURL) : resolved;
  },
};
