import { randomInt } from 'node:crypto';
import { usableCores } from './cores.js';
import * as forms from './forms.js';
import type { Options } from './options.js';
import type { UserOptions } from './user-options.js';

interface Row {
  /** The name in `UserOptions` and the config file; commander derives the same one from `flag`. */
  key: keyof UserOptions;
  flag: string;
  help: string;
  repeatable?: boolean;
  /** The flags add to the config file's list, where other flags replace its value. */
  cumulative?: boolean;
  /** The commands that take it; `fuzz` is the one without a name. */
  commands: string[];
  /** The default, as help shows it. Unless there is a `choose`, also the value that is used. */
  default?: string;
}

/** Ties a row's form to the type of the field that it fills. */
type Destination = {
  [Field in keyof Options]-?: {
    field: Field;
    form: forms.Form<Options[Field]>;
    choose?: () => Options[Field];
  };
}[keyof Options];

export type OptionRow = Row & (Destination | { field?: never; form: forms.Form<string>; choose?: never });

const SEARCH = ['fuzz'];
const SELECT = ['fuzz', 'list'];
const LOAD = ['fuzz', 'list', 'replay'];

/** Every option. Pass on only those that the user gave, so that a default does not override the config file. */
export const OPTION_TABLE: OptionRow[] = [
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
    commands: SEARCH,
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
    key: 'only',
    flag: '--only <glob>',
    help: 'fuzz only these entries; others may still make receivers and handles',
    repeatable: true,
    commands: SELECT,
    field: 'only',
    form: forms.listOf(forms.glob),
    choose: () => [],
  },
  {
    key: 'skip',
    flag: '--skip <glob>',
    help: 'never call these entries',
    repeatable: true,
    cumulative: true,
    commands: SELECT,
    field: 'skip',
    form: forms.listOf(forms.glob),
    choose: () => [],
  },
  {
    key: 'surface',
    flag: '--surface <surface>',
    help: "for a package: public (its JavaScript API), native (the binary's exports) or both",
    default: 'both',
    commands: SELECT,
    field: 'surface',
    form: forms.oneOf('public', 'native', 'both'),
  },
  {
    key: 'types',
    flag: '--types <file>',
    help: 'declaration file',
    default: "the package's types, or name.d.ts beside name.node",
    repeatable: true,
    commands: SELECT,
    field: 'types',
    form: forms.listOf(forms.path),
    choose: () => [],
  },
  {
    key: 'includeDeprecated',
    flag: '--include-deprecated',
    help: 'call deprecated entries too',
    commands: SELECT,
    field: 'includeDeprecated',
    form: forms.boolean,
    choose: () => false,
  },
  {
    key: 'timeout',
    flag: '--timeout <duration>',
    help: 'time limit for each call',
    default: '2s',
    commands: LOAD,
    field: 'timeoutMs',
    form: forms.timeout,
  },
  {
    key: 'memory',
    flag: '--memory <size>',
    help: 'memory limit for each child: 512m, 2g',
    default: '2g',
    commands: LOAD,
    field: 'memoryBytes',
    form: forms.size,
  },
  {
    key: 'config',
    flag: '--config <file>',
    help: 'config file',
    default: 'binding-fuzz.config.{js,mjs,cjs,json}',
    commands: LOAD,
    form: forms.path,
  },
  {
    key: 'env',
    flag: '--env <name[=value]>',
    help: 'pass a variable to the children, beside PATH, LD_LIBRARY_PATH, CUDA_VISIBLE_DEVICES and the locale',
    repeatable: true,
    cumulative: true,
    commands: LOAD,
    field: 'env',
    form: forms.listOf(forms.variable),
    choose: () => [],
  },
  {
    key: 'sandbox',
    flag: '--no-sandbox',
    help: 'run the addon unconfined',
    commands: LOAD,
    field: 'sandbox',
    form: forms.boolean,
    choose: () => true,
  },
  {
    key: 'probe',
    flag: '--no-probe',
    help: 'use plain child processes without the native probe; needs --no-sandbox',
    commands: LOAD,
    field: 'probe',
    form: forms.boolean,
    choose: () => true,
  },
  {
    key: 'verbose',
    flag: '--verbose',
    help: 'print the log',
    commands: LOAD,
    field: 'verbose',
    form: forms.boolean,
    choose: () => false,
  },
];
