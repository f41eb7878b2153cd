import { failure } from '../fail-on.js';
import * as forms from '../forms.js';
import { SEARCH, type OptionRow } from './row.js';

export const NIGHTLY_ROWS: OptionRow[] = [
  {
    key: 'baseline',
    flag: '--baseline <file>',
    help: 'accepted findings, which do not fail the run',
    commands: [...SEARCH, 'accept'],
    field: 'baseline',
    form: forms.path,
  },
  {
    key: 'corpus',
    flag: '--corpus <dir>',
    help: 'keep what was learned between runs',
    commands: SEARCH,
    field: 'corpus',
    form: forms.path,
  },
  {
    key: 'corpusOnly',
    flag: '--corpus-only',
    help: 'replay the corpus and the baseline, with no search',
    commands: SEARCH,
    field: 'corpusOnly',
    form: forms.boolean,
  },
  {
    key: 'since',
    flag: '--since <ref>',
    help: 'spend the budget on the code that has changed since this git commit',
    commands: SEARCH,
    field: 'since',
    form: forms.gitRef,
  },
  {
    key: 'failOn',
    flag: '--fail-on <public|documented|kind>',
    help: 'which new findings give status 1',
    default: 'all',
    repeatable: true,
    commands: SEARCH,
    field: 'failOn',
    form: forms.listOf(failure),
    choose: () => [],
  },
  {
    key: 'shard',
    flag: '--shard <i/n>',
    help: 'run one part of a CI matrix, such as 2/8',
    commands: SEARCH,
    field: 'shard',
    form: forms.shard,
  },
  {
    key: 'redis',
    flag: '--redis <url>',
    help: 'share the work through a queue on this server',
    commands: [...SEARCH, 'worker'],
    field: 'redis',
    form: forms.redisUrl,
  },
  {
    key: 'quiet',
    flag: '--quiet',
    help: 'keep scripts, messages and stacks out of the terminal and the step summary',
    commands: SEARCH,
    field: 'quiet',
    form: forms.boolean,
    choose: () => false,
  },
];
