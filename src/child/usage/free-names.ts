// Guesses what a fragment means by a name that it does not define.
import { builtinModules, createRequire } from 'node:module';
import { wordsOf } from '../../support/name-words.js';
import { isObject } from '../builtins.js';
import type { Recorder } from '../record/recorder.js';
import { standIn } from './stand-in.js';

const require = createRequire(import.meta.url);

/** `db` may stand for a `Database`, and `ctx` for a `Context`: its letters come in that order, from the first. */
function abbreviates(name: string, type: string): boolean {
  const letters = new RegExp(`^${[...name.toLowerCase().replace(/[^a-z]/g, '')].join('.*')}`);
  const words = wordsOf(type);
  return name.length > 1 && words.some((_, at) => letters.test(words.slice(at).join('')));
}

export interface NameSources {
  /** The package's main module, and its name. */
  main: unknown;
  packageName: string;
  recorders: Recorder[];
  frameworks: Record<string, unknown>;
}

function guess(name: string, { main, packageName, recorders, frameworks }: NameSources): unknown {
  if (Object.hasOwn(frameworks, name)) return frameworks[name];
  if (isObject(main) && Object.hasOwn(main, name)) return Reflect.get(main, name);
  const plain = (text: string) => wordsOf(text).join('');
  const ownNames = [
    packageName.split('/').at(-1)!,
    typeof main === 'function' ? main.name : '',
    'addon',
    'binding',
  ];
  if (ownNames.some((own) => own !== '' && plain(own) === plain(name))) return main;
  if (builtinModules.includes(name) && name !== 'assert') return require(name);
  const handles = recorders.flatMap(({ latest }) => [...latest]);
  return handles.findLast(([type]) => abbreviates(name, type))?.[1].deref();
}

/** An object for a `with` statement, which has every name that is not a global. What is assigned to it stays. */
export function freeNames(sources: NameSources): object {
  const assigned = new Map<PropertyKey, unknown>();
  return new Proxy(
    {},
    {
      has: (_, name) => assigned.has(name) || !(name in globalThis),
      set: (_, name, value) => !!assigned.set(name, value),
      get(_, name) {
        if (typeof name === 'symbol' || assigned.has(name)) return assigned.get(name);
        return guess(name, sources) ?? standIn();
      },
    },
  );
}
