import { addOptions, givenOptions, STATUS, type Register } from '../command.js';
import { buildTable, replayRows, replayTally } from '../replay-summary.js';
import { print, styleFor } from '../style.js';

export const replayCommand: Register = (program, context) => {
  const command = program.command('replay').allowExcessArguments(false);
  addOptions(command, 'replay', ['quiet'])
    .description('run findings again, confined; the status is 1 when one recurs')
    .argument('<path>', "one finding's folder, or an output folder")
    .option('--against <target>', 'run them on another build')
    .action(async (path: string, { against }: { against?: string }) => {
      const library = await context.library();
      const signal = context.interruption();
      const options = { ...givenOptions(command), ...(against !== undefined && { against }) };
      const results = await library.replay(path, options, { signal });
      const style = styleFor(process.stdout);
      if (!options.quiet)
        print(against === undefined ? replayRows(style, results) : buildTable(style, results, against));
      print([replayTally(style, results, signal.aborted)]);
      if (results.some(({ recurred }) => recurred)) context.status = STATUS.findings;
    });
};
