// The command line of release 0.1.0. A later release may add to it, and nothing here may change.

export interface Flag {
  name: string;
  /** A value that it accepts. Absent for a flag that takes none. */
  good?: string;
  /** A value that it refuses. */
  bad?: string;
  isRepeatable?: boolean;
  /** As its help gives it. */
  default?: string;
}

export const TECHNIQUES = [
  ...['signatures', 'coverage', 'guarded-arguments', 'guarded-heap', 'uninitialised', 'leaks'],
  'device-guards',
];

export const KINDS = [
  ...['buffer-overrun', 'heap-overrun', 'use-after-free', 'double-free', 'invalid-free', 'heap-corruption'],
  ...['stack-smashing', 'fortify', 'segfault', 'bus-error', 'uninitialised', 'undefined-behaviour', 'leak'],
  ...['abort', 'assertion', 'uncaught-exception', 'panic', 'fatal-error', 'stack-overflow', 'arithmetic'],
  ...['illegal-instruction', 'trap', 'signal', 'exit', 'unwired', 'hang'],
  ...['cuda-overrun', 'cuda-illegal-address', 'cuda-uninitialised', 'cuda-host-access', 'cuda-race'],
  ...['cuda-misaligned-address', 'cuda-assertion', 'cuda-trap', 'cuda-ignored-error', 'cuda-leak'],
];

/** By key, the forms that its value may take, as a flag and in a config file. */
export const VALUES: Record<string, string[]> = {
  time: ['500ms', '90s', '90sec', '10m', '10min', '8h', '24d', '1h30m', '1.5s', '2 S'],
  memory: ['64m', '65536k', '2g', '1.5g', '2GB', '2GiB', '1t'],
  calls: ['1', '1_000', '1e6'],
  seed: ['0', '9007199254740991'],
  jobs: ['1', '1024'],
  gpu: ['0', '1023'],
  shard: ['1/1', '8/8', '2 / 8'],
  env: ['NAME', 'NAME=', 'NAME=a=b'],
  surface: ['public', 'native', 'both'],
  cudaSanitizer: ['memcheck', 'racecheck', 'initcheck'],
  without: TECHNIQUES,
  failOn: ['public', ...KINDS],
};

const JOBS: Flag = { name: '--jobs', good: '1', bad: '0', default: 'usable cores' };
const OUT: Flag = { name: '--out', good: 'elsewhere', default: 'binding-fuzz-report' };
const BASELINE: Flag = { name: '--baseline', good: 'accepted.json' };
const FAIL_ON: Flag = { name: '--fail-on', good: 'hang', bad: 'hangs', isRepeatable: true, default: 'all' };
const QUIET: Flag = { name: '--quiet' };
/** A test that passes it gives the URL of a server of its own. */
export const REDIS: Flag = { name: '--redis', good: 'redis://host', bad: 'no-url' };

const SEARCH: Flag[] = [
  { name: '--time', good: '90s', bad: '90', default: '30s' },
  { name: '--calls', good: '1', bad: '0' },
  { name: '--seed', good: '0', bad: '1.5', default: 'random' },
  { name: '--without', good: 'coverage', bad: 'everything', isRepeatable: true },
  { name: '--samples', good: '.', bad: 'no-such-folder', isRepeatable: true },
  { name: '--corpus', good: 'corpus' },
  { name: '--shard', good: '2/8', bad: '9/8' },
];

const SELECTION: Flag[] = [
  { name: '--only', good: 'add', bad: '', isRepeatable: true },
  { name: '--skip', good: 'block*', bad: '', isRepeatable: true },
  { name: '--surface', good: 'native', bad: 'private', default: 'both' },
  { name: '--types', good: 'types.d.ts', bad: '', isRepeatable: true },
  { name: '--deprecated-from', good: 'library.h', bad: '', isRepeatable: true },
  { name: '--include-deprecated' },
];

const CHILDREN: Flag[] = [
  { name: '--timeout', good: '500ms', bad: 'soon', default: '2s' },
  { name: '--memory', good: '512m', bad: '512', default: '2g' },
  { name: '--config', good: 'settings.json', bad: 'no-such-file.json' },
  { name: '--env', good: 'MODE=fast', bad: '=fast', isRepeatable: true },
  { name: '--no-sandbox' },
  { name: '--no-probe' },
  { name: '--verbose' },
];

const GPU: Flag[] = [
  { name: '--gpu', good: '0', bad: 'first' },
  { name: '--gpu-memory', good: '512m', bad: '512', default: '1g' },
  { name: '--require-gpu' },
  { name: '--cuda-sanitizer', good: 'memcheck', bad: 'everything' },
];

/** `fuzz` is the command without a name. */
export const COMMANDS: Record<string, Flag[]> = {
  fuzz: [...SEARCH, ...SELECTION, ...CHILDREN, ...GPU, JOBS, OUT, BASELINE, FAIL_ON, REDIS, QUIET],
  list: [...SELECTION, ...CHILDREN, { name: '--json' }],
  replay: [...CHILDREN, ...GPU, QUIET, { name: '--against', good: 'missing.node' }],
  worker: [...CHILDREN, ...GPU, JOBS, REDIS],
  merge: [OUT, FAIL_ON, QUIET],
  accept: [
    BASELINE,
    { name: '--reason', good: 'by design' },
    { name: '--cause' },
    { name: '--entry', good: 'block*', isRepeatable: true },
    { name: '--prune' },
  ],
  init: [QUIET],
  doctor: [],
};
