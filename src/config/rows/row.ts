import type { Form } from '../forms.js';
import type { Options } from '../options.js';
import type { UserOptions } from '../user-options.js';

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
    form: Form<Options[Field]>;
    choose?: () => Options[Field];
  };
}[keyof Options];

export type OptionRow = Row & (Destination | { field?: never; form: Form<string>; choose?: never });

export const SEARCH = ['fuzz'];
export const SELECT = ['fuzz', 'list'];
export const RUN = ['fuzz', 'replay', 'worker'];
export const LOAD = [...RUN, 'list'];
