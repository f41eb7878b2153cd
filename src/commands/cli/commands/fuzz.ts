import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { FuzzEvent } from '../../events.js';
import { writeStepSummary } from '../../../report/step-summary.js';
import { nearNames } from '../../../support/near-names.js';
import { UsageError } from '../../../support/usage-error.js';
import { addOptions, givenOptions, STATUS, type Register } from '../command.js';
import { showProgress, type Progress } from '../progress.js';
import { print, styleFor } from '../style.js';
import { summary } from '../summary.js';

/** A word that is no command is taken for the target, so a mistyped command ends up here. */
function commandHint(program: Command, word: string | undefined): string {
  if (word === undefined || !/^[a-z]+$/i.test(word) || existsSync(word)) return '';
  const [near] = nearNames(
    word,
    program.commands.map((command) => command.name()),
  );
  return near ? `\nDid you mean the command "binding-fuzz ${near}"?` : '';
}

export const fuzzCommand: Register = (program, context) => {
  async function run(target: string | undefined): Promise<void> {
    if (program.args.length > 1) {
      throw new UsageError(`Give one target, not ${program.args.length}: ${program.args.join(' ')}.`);
    }
    const options = givenOptions(program);
    const library = await context.library();
    let progress: Progress | undefined;
    // Only the first event tells whether the config file asks for quiet.
    const onEvent = (event: FuzzEvent) => {
      const quiet = options.quiet || (event.type === 'start' && event.quiet);
      progress ??= showProgress(options.verbose ?? false, { quiet });
      progress.onEvent(event);
    };
    const results = await library
      .fuzz({ ...options, target }, { onEvent, signal: context.interruption() })
      .finally(() => progress?.stop());
    print(summary(styleFor(process.stdout), results, results.out, { quiet: results.quiet }));
    writeStepSummary(results, { quiet: results.quiet });
    if (results.failed) context.status = STATUS.findings;
    else if (results.report.unexamined) context.status = STATUS.unusable;
  }

  addOptions(program, 'fuzz')
    .description('Fuzzes a Node.js native addon: no harness, no rebuild.')
    .usage('<target> [options]\n       binding-fuzz <command> [options]')
    .argument('[target]', "a .node file, a package folder or an installed package's name")
    .allowExcessArguments()
    .action((target: string | undefined) =>
      run(target).catch((error: unknown) => {
        if (error instanceof UsageError) error.message += commandHint(program, target);
        throw error;
      }),
    );
};
