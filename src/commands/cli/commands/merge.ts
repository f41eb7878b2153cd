import { writeStepSummary } from '../../../report/step-summary.js';
import { UsageError } from '../../../support/usage-error.js';
import { addOptions, givenOptions, STATUS, type Register } from '../command.js';
import { print, styleFor } from '../style.js';
import { summary } from '../summary.js';

export const mergeCommand: Register = (program, context) => {
  const command = program.command('merge');
  addOptions(command, 'merge', ['out', 'failOn', 'quiet'])
    .description('join the output folders of shards')
    .argument('<out...>', 'the output folders')
    .action(async (outs: string[]) => {
      const { out = 'binding-fuzz-report', failOn, quiet } = givenOptions(command);
      const { merge } = await import('../../distributed/shards/merge.js');
      const merged = merge(outs, out, { failOn });
      print(summary(styleFor(process.stdout), merged, merged.out, { quiet }));
      writeStepSummary(merged, { quiet });
      // Entries that nobody fuzzed must not pass for a green night.
      if (merged.gaps.length > 0) throw new UsageError(`The report is incomplete: ${merged.gaps.join(' ')}`);
      if (merged.failed) context.status = STATUS.findings;
      else if (merged.report.unexamined) context.status = STATUS.unusable;
    });
};
