// A callback is watched through a proxy. A script cannot tell that from its own function if it never held one.
import { fileURLToPath } from 'node:url';
import { textOrNothing } from '../../support/files.js';
import type { Callable } from '../functions.js';

const OWN_FRAMES = 16;
const MOST_CHARACTERS = 4000;

const sources = new Map<string, string[]>();

/** The nearest frame that is not in this bundle. */
function callSite(): NodeJS.CallSite | undefined {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- it is only put back
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, {
    prepareStackTrace: (_: unknown, sites: unknown) => sites,
    stackTraceLimit: OWN_FRAMES,
  });
  const sites = new Error().stack as unknown;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  if (!Array.isArray(sites)) return undefined;
  const [own, ...others] = sites as NodeJS.CallSite[];
  return others.find((site) => site.getFileName() && site.getFileName() !== own!.getFileName());
}

function textFrom(site: NodeJS.CallSite | undefined): string {
  const name = site?.getFileName();
  if (!site || !name) return '';
  if (!sources.has(name))
    sources.set(name, textOrNothing(name.startsWith('file:') ? fileURLToPath(name) : name).split('\n'));
  const line = site.getLineNumber()! - 1;
  const text = sources
    .get(name)!
    .slice(line, line + MOST_CHARACTERS)
    .join('\n');
  return text.slice(site.getColumnNumber()! - 1);
}

/** Whether it has no name, and is written out as an argument of the call that is being made. */
export function isInline(callback: Callable): boolean {
  if (Object.getOwnPropertyDescriptor(callback, 'name')?.value !== '') return false;
  const text = textFrom(callSite());
  const before = text.slice(0, Math.max(0, text.indexOf(Function.prototype.toString.call(callback))));
  if (before.length > MOST_CHARACTERS || !/[(,]\s*$/.test(before)) return false;
  let depth = 0;
  for (const [bracket] of before.matchAll(/[()[\]{}]/g))
    if ((depth += '([{'.includes(bracket) ? 1 : -1) <= 0) return false;
  return depth === 1;
}
