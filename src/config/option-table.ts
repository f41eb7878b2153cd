import { CHILDREN_ROWS } from './rows/children.js';
import { GPU_ROWS } from './rows/gpu.js';
import { NIGHTLY_ROWS } from './rows/nightly.js';
import type { OptionRow } from './rows/row.js';
import { SEARCH_ROWS } from './rows/search.js';
import { SELECTION_ROWS } from './rows/selection.js';

export type { OptionRow } from './rows/row.js';

/** Every option. Pass on only those that the user gave, so that a default does not override the config file. */
export const OPTION_TABLE: OptionRow[] = [
  ...SEARCH_ROWS,
  ...SELECTION_ROWS,
  ...CHILDREN_ROWS,
  ...NIGHTLY_ROWS,
  ...GPU_ROWS,
];
