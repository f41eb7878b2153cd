import { tmpdir } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { Command, CommanderError } from 'commander';
import { plainLines } from '../../report/text.js';
import { UsageError } from '../../support/usage-error.js';
import { VERSION } from '../../support/version.js';
import { STATUS, type Context, type Library, type Register } from './command.js';
import { acceptCommand } from './commands/accept.js';
import { doctorCommand } from './commands/doctor.js';
import { fuzzCommand } from './commands/fuzz.js';
import { initCommand } from './commands/init.js';
import { listCommand } from './commands/list.js';
import { mergeCommand } from './commands/merge.js';
import { recordCommand } from './commands/record.js';
import { replayCommand } from './commands/replay.js';
import { workerCommand } from './commands/worker.js';
import { watchInterrupts } from './interrupts.js';

const COMMANDS: Register[] = [
  fuzzCommand,
  listCommand,
  replayCommand,
  doctorCommand,
  initCommand,
  acceptCommand,
  mergeCommand,
  workerCommand,
  recordCommand,
];

const STATUSES = `
Exit status: 0 no new finding, 1 new findings, 2 the run could not be made, 130 or 143 interrupted.`;

/** They would be dropped, and `--skip` or `--quiet` must not be. */
function refuseLeadingOptions(program: Command, command: Command): void {
  const given = program.options.find(
    (option) => program.getOptionValueSource(option.attributeName()) === 'cli',
  );
  if (given) throw new UsageError(`Put ${given.long} after the command "${command.name()}".`);
}

function createProgram(context: Context): Command {
  const program = new Command('binding-fuzz')
    .version(VERSION)
    .enablePositionalOptions()
    .helpCommand(true)
    .addHelpText('after', STATUSES)
    .showHelpAfterError('See binding-fuzz --help.')
    .configureOutput({
      outputError: (text, write) => write(plainLines(text.replace(/^error/, 'binding-fuzz'))),
    })
    .hook('preSubcommand', refuseLeadingOptions)
    .exitOverride();
  for (const register of COMMANDS) register(program, context);
  return program;
}

/** The output folder, the corpus and the baseline name themselves. */
const isFullDisk = (error: unknown): error is Error =>
  error instanceof Error && 'code' in error && (error.code === 'ENOSPC' || error.code === 'EDQUOT');

function complain(error: unknown): void {
  const text =
    error instanceof UsageError
      ? error.message
      : isFullDisk(error)
        ? `${tmpdir()} or /dev/shm is full (${error.message}). Make room there, or set TMPDIR to another folder.`
        : `internal error; please report it with the lines below.\n${(error instanceof Error && error.stack) || String(error)}`;
  process.stderr.write(plainLines(`binding-fuzz: ${text}\n`));
}

/** Node's own statuses for these, 1 and 13, would pass for findings or mean nothing. */
function guardStatus(): void {
  const fail = (error: unknown) => {
    complain(error);
    process.exit(STATUS.unusable);
  };
  process.on('uncaughtException', fail);
  process.on('beforeExit', () => fail(new Error('The run stopped with work undone.')));
  // A reader that has gone away (`| head`) is no reason to lose the report.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') fail(new UsageError(`Cannot write the output: ${error.message}.`));
  });
  process.stderr.on('error', () => undefined);
}

async function flush(stream: NodeJS.WriteStream): Promise<void> {
  await new Promise((resolve) => stream.write('', resolve));
  // A failed write calls back first and emits its error afterwards.
  await new Promise(setImmediate);
}

/** Runs the command line, and ends the process. */
export async function main(
  args: string[],
  library: () => Promise<Library> = () => import('../../index.js'),
): Promise<never> {
  // Little of the supervisor's code is hot for long, and inlining is most of what optimising it takes from the children.
  setFlagsFromString('--no-turbo-inlining');
  guardStatus();
  const interrupts = watchInterrupts();
  const context: Context = { library, interruption: () => interrupts.graceful(), status: STATUS.clean };
  try {
    await createProgram(context).parseAsync(args, { from: 'user' });
  } catch (error) {
    const handled = error instanceof CommanderError;
    context.status = handled && error.exitCode === 0 ? STATUS.clean : STATUS.unusable;
    if (!handled && !(error instanceof Error && error.name === 'AbortError')) complain(error);
  }
  await Promise.all([flush(process.stdout), flush(process.stderr)]);
  process.exit(interrupts.status() ?? context.status);
}
