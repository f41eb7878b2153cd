import { randomInt } from 'node:crypto';
import { usableCores } from '../cores.js';
import { TECHNIQUES } from '../techniques.js';
import { SEARCH, type OptionRow } from './row.js';
import * as forms from '../forms.js';

export const SEARCH_ROWS: OptionRow[] = [
  {
    key: 'time',
    flag: '--time <duration>',
    help: 'how long to search: 90s, 10m, 8h',
    default: '30s',
    commands: SEARCH,
    field: 'timeMs',
    form: forms.duration,
  },
  {
    key: 'calls',
    flag: '--calls <n>',
    help: 'stop after this many calls instead',
    commands: SEARCH,
    field: 'calls',
    form: forms.wholeNumber(1),
  },
  {
    key: 'seed',
    flag: '--seed <n>',
    help: 'with --calls and --jobs 1, repeats a run',
    default: 'random',
    commands: SEARCH,
    field: 'seed',
    form: forms.wholeNumber(0),
    choose: () => randomInt(1_000_000_000),
  },
  {
    key: 'jobs',
    flag: '--jobs <n>',
    help: 'child processes at once',
    default: 'usable cores',
    commands: [...SEARCH, 'worker'],
    field: 'jobs',
    form: forms.wholeNumber(1, 1024),
    choose: usableCores,
  },
  {
    key: 'out',
    flag: '--out <dir>',
    help: 'output folder',
    default: 'binding-fuzz-report',
    commands: SEARCH,
    field: 'out',
    form: forms.path,
  },
  {
    key: 'without',
    flag: '--without <name>',
    help: `turn a technique off: ${TECHNIQUES.join(', ')}`,
    repeatable: true,
    cumulative: true,
    commands: SEARCH,
    field: 'without',
    form: forms.listOf(forms.oneOf(...TECHNIQUES)),
    choose: () => [],
  },
  {
    key: 'samples',
    flag: '--samples <dir>',
    help: 'folder of sample inputs',
    repeatable: true,
    commands: SEARCH,
    field: 'samples',
    form: forms.listOf(forms.folder),
    choose: () => [],
  },
];
