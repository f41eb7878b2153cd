import { counted } from '../../../report/text.js';
import { plainLines } from '../../../support/printable.js';
import { addOptions, givenOptions, type Register } from '../command.js';

export const recordCommand: Register = (program, context) => {
  const command = program.command('record');
  addOptions(command, 'record', ['corpus', 'config', 'env', 'sandbox', 'probe'])
    .description('run a command, unconfined, and keep its calls into the target as seeds')
    .usage('<target> --corpus <dir> -- <command...>')
    .argument('<target>', 'the addon or package whose calls to keep')
    .argument('<command...>', 'the command and its arguments')
    .action(async (target: string, words: string[]) => {
      const { record } = await import('../../record.js');
      const options = { ...givenOptions(command), target };
      const { status, corpus, programs, entries } = await record(words, options, {
        signal: context.interruption(),
      });
      const text =
        programs === 0
          ? `The command made no call into ${target} that could be recorded.`
          : `Recorded ${counted(programs, 'program')} for ${counted(entries, 'entry', 'entries')}. ${corpus} now holds ` +
            'the data that the command passed, and the start of each file that it named. Look before you share it.';
      // Standard output is the command's own.
      process.stderr.write(plainLines(`binding-fuzz: ${text}\n`));
      context.status = status;
    });
};
