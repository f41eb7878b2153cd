import { Random } from '../../src/mutate/random.js';
import type { Part, Slip } from './pattern.js';
import { asyncWork } from './patterns/async-work.js';
import { cache } from './patterns/cache.js';
import { codec } from './patterns/codec.js';
import { costly } from './patterns/costly.js';
import { handle } from './patterns/handle.js';
import { numbers } from './patterns/numbers.js';
import { optionalFile } from './patterns/optional-file.js';
import { queue } from './patterns/queue.js';
import { registry } from './patterns/registry.js';
import { words } from './patterns/words.js';

const PATTERNS = [
  asyncWork,
  cache,
  codec,
  costly,
  handle,
  handle,
  numbers,
  optionalFile,
  queue,
  registry,
  words,
];
const NAMES = ['amber', 'birch', 'cedar'];
const INLINED = 'static inline __attribute__((always_inline))';
const NOT_INLINED = 'static __attribute__((noipa))';

export interface Mistake {
  /** Defining `MEND_<id>` mends it, and no other. */
  id: number;
  kind: string;
  /** The same for those that one patch would mend, and that may therefore share a cause. */
  patch: number;
}

export interface Version {
  source: string;
  flags: string[];
  mistakes: Mistake[];
}

export interface Addon {
  first: Version;
  /** The same addon a day later. It may have one more mistake, in old code or in a new part. */
  second: Version;
}

interface Place extends Slip {
  part: number;
  marker: string;
}

function sourceOf(parts: (Part & { name: string })[], isThreadLocal: boolean): string {
  const all = (key: 'types' | 'fields' | 'cleanup' | 'setup' | 'code', indent = '  ') =>
    parts.flatMap((part) => part[key] || []).join(`\n${indent}`);
  const methods = parts.flatMap(({ name, exports }) =>
    exports.map((entry) => `METHOD("${name}${entry}", ${name}${entry})`),
  );
  const keeping = isThreadLocal
    ? {
        find: 'static __thread State* own;\nstatic State* state_of(napi_env env) { return own; }',
        end: 'static void end(void* env) { release(env, own, NULL); }',
        start: 'own = calloc(1, sizeof(State));\n  napi_add_env_cleanup_hook(env, end, env);',
      }
    : {
        find: 'static State* state_of(napi_env env) {\n  void* state;\n  napi_get_instance_data(env, &state);\n  return state;\n}',
        end: '',
        start: 'napi_set_instance_data(env, calloc(1, sizeof(State)), release, NULL);',
      };
  return `#include "generated.h"

${all('types', '')}

typedef struct {
  int version;
  ${all('fields')}
} State;

${keeping.find}
${all('code', '')}

static void release(napi_env env, void* data, void* hint) {
  State* state = data;
  ${all('cleanup')}
  free(state);
}
${keeping.end}

NAPI_MODULE_INIT() {
  ${keeping.start}
  ${all('setup')}
  DEFINE(exports, ${methods.join(',\n         ')});
  return exports;
}
`;
}

/** Mistakes that are near each other, or of one kind, are the hardest to tell apart, so they are favoured. */
function choose(random: Random, places: Place[], count: number): Place[] {
  const chosen: Place[] = [];
  while (chosen.length < Math.min(count, places.length)) {
    const free = places.filter((place) => !chosen.includes(place));
    const alike = free.filter(({ kind }) => chosen.some((other) => other.kind === kind));
    const from = alike.length > 0 && random.chance(0.4) ? alike : free;
    const kind = random.pick([...new Set(from.map((place) => place.kind))]);
    chosen.push(random.pick(from.filter((place) => place.kind === kind)));
  }
  return chosen;
}

const planted = ({ kind, sound, wrong = '', when = 'true' }: Slip, id: number) =>
  `\n#ifdef MEND_${id}\n${sound}\n#else  // ${kind}\nwitness(${id}, ${when});\n${wrong}\n#endif\n`;

/** The same seed always gives the same addon. */
export function generate(seed: number): Addon {
  const random = new Random(seed);
  const places: Place[] = [];
  const parts = NAMES.slice(0, 2 + random.below(2)).map((name, part) => {
    const slip = (slip: Slip) => {
      const marker = `@${places.length}@`;
      places.push({ ...slip, part, marker });
      return marker;
    };
    const helper = random.chance(1 / 3) ? INLINED : NOT_INLINED;
    return { name, ...random.pick(PATTERNS)({ random, name, slip, helper }) };
  });
  const isThreadLocal = random.chance(0.5);
  // Without -fno-builtin the compiler drops some allocations, and the mistakes with them.
  const flags = [`-O${random.pick([0, 1, 2, 3, 's'])}`, random.chance(0.35) ? '-s' : '-g', '-fno-builtin'];
  const count = random.below(4);
  const all = choose(random, places, count > 0 && random.chance(0.7) ? count + 1 : count);
  const early = all.slice(0, count);
  const later = all[count];
  const isPartNew = later && early.every(({ part }) => part !== later.part) && random.chance(0.5);

  /** Gives the place that stands for the mistake at `place`. */
  const leaderOf = (place: Place, mistakes: Place[]) => {
    const kin = places.filter((one) => one.isOneIfEverywhere && one.part === place.part);
    const isEverywhere = kin.includes(place) && kin.every((one) => mistakes.includes(one));
    return isEverywhere ? mistakes.find((one) => kin.includes(one))! : place;
  };
  const version = (mistakes: Place[], lacking?: number): Version => ({
    source: sourceOf(
      parts.filter((_, part) => part !== lacking),
      isThreadLocal,
    ).replace(/@\d+@/g, (marker) => {
      const place = places.find((one) => one.marker === marker)!;
      return mistakes.includes(place) ? planted(place, mistakes.indexOf(place)) : place.sound;
    }),
    flags,
    mistakes: mistakes.map((place, id) => ({
      id,
      kind: place.kind,
      patch: mistakes.indexOf(leaderOf(place, mistakes)),
    })),
  });
  return { first: version(early, isPartNew ? later.part : undefined), second: version(all) };
}
