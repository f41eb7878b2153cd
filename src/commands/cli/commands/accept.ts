import type { AcceptResult } from '../../../triage/baseline/accept.js';
import { clip, counted } from '../../../report/text.js';
import { relativePath } from '../../../support/files.js';
import type { Register } from '../command.js';
import { print, styleFor, type Style } from '../style.js';

interface Flags {
  baseline?: string;
  reason?: string;
  cause?: boolean;
  entry?: string[];
  prune?: boolean;
}

const ROWS = 20;

function describe(style: Style, { file, added, updated, patterns, dropped }: AcceptResult): string[] {
  const label = (item: AcceptResult['added'][number]) => `${clip(item.function, 60)}   ${item.kind}`;
  const rows = [
    ...patterns.map((pattern) => style.line(' ', ['green', '+'], ` ${pattern}   every finding`)),
    ...added.map((item) => style.line(' ', ['green', '+'], ` ${label(item)}`)),
    ...dropped.map((item) => style.line(' ', ['dim', `- ${label(item)}   fixed`])),
  ];
  const facts = [
    patterns.length > 0 && `${counted(patterns.length, 'pattern')} accepted`,
    added.length > 0 && `${counted(added.length, 'program')} accepted`,
    updated > 0 && `${updated} updated`,
    dropped.length > 0 && `${dropped.length} dropped`,
  ].filter(Boolean);
  const outcome = facts.length > 0 ? `${facts.join(', ')}. Review it and commit it.` : 'nothing to change.';
  return [
    ...rows.slice(0, ROWS),
    ...(rows.length > ROWS ? [`   and ${rows.length - ROWS} more`] : []),
    style.whole(` ${relativePath(process.cwd(), file)}: ${outcome}`),
  ];
}

export const acceptCommand: Register = (program) => {
  program
    .command('accept')
    .description('record findings in the baseline file, so that they no longer fail a run')
    .argument('<out>', 'the output folder of a run')
    .argument('[id...]', 'the findings to accept (default: all that are new)')
    .option('--baseline <file>', 'default: the file that the run used, or binding-fuzz.baseline.json')
    .option('--reason <text>', 'why they are accepted, such as "unchecked by design"')
    .option('--cause', 'also accept whatever else has the same cause')
    .option('--entry <glob>', 'accept every finding of these entries', (glob, earlier: string[] = []) => [
      ...earlier,
      glob,
    ])
    .option('--prune', 'drop what the run reported as fixed')
    .action(async (out: string, ids: string[], { cause, entry, ...flags }: Flags) => {
      const { accept } = await import('../../../triage/baseline/accept.js');
      const result = accept(out, ids, { ...flags, by: cause ? 'cause' : undefined, entries: entry });
      print(describe(styleFor(process.stdout), result));
    });
};
