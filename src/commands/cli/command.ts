import { Option, type Command } from 'commander';
import type { FuzzResult, RunControl } from '../events.js';
import { OPTION_TABLE } from '../../config/option-table.js';
import type { UserOptions } from '../../config/user-options.js';
import type { WorkControl } from '../distributed/queue/events.js';
import type { Listing, ReplayResult } from '../../report/report.js';

/** What the commands use of the library. */
export interface Library {
  fuzz(options: UserOptions & { target?: string }, control?: RunControl): Promise<FuzzResult>;
  list(options: UserOptions & { target?: string }): Promise<Listing>;
  replay(
    path: string,
    options: UserOptions & { against?: string },
    control?: RunControl,
  ): Promise<ReplayResult[]>;
  work(options: UserOptions & { target?: string }, control?: WorkControl): Promise<void>;
}

export const STATUS = { clean: 0, findings: 1, unusable: 2 } as const;

export interface Context {
  /** Loaded on demand, so that `--help` is quick. */
  library(): Promise<Library>;
  /** From this call on, the first SIGINT or SIGTERM aborts the signal and no longer ends the process. */
  interruption(): AbortSignal;
  status: number;
}

/** Adds one command to the program. */
export type Register = (program: Command, context: Context) => void;

/** Adds the rows of the option table that belong to the command `name`, and those of the keys `borrowed`. */
export function addOptions(command: Command, name: string, borrowed: (keyof UserOptions)[] = []): Command {
  for (const row of OPTION_TABLE.filter(
    ({ commands, key }) => commands.includes(name) || borrowed.includes(key),
  )) {
    const option = new Option(row.flag, row.default ? `${row.help} (default: ${row.default})` : row.help);
    if (row.repeatable) option.argParser((value, earlier: string[] = []) => [...earlier, value]);
    command.addOption(option);
  }
  return command;
}

/** Only what the user typed, so that a default does not override the config file. The library checks it. */
export function givenOptions(command: Command): UserOptions {
  const typed = OPTION_TABLE.filter(({ key }) => command.getOptionValueSource(key) === 'cli');
  return Object.fromEntries(typed.map(({ key }) => [key, command.getOptionValue(key)]));
}
