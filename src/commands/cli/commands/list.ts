import { groupBy, reasonOf } from '../../../report/digest.js';
import type { Listing } from '../../../report/report.js';
import { counted, json } from '../../../report/text.js';
import { addOptions, givenOptions, type Register } from '../command.js';
import { print, styleFor, type Style } from '../style.js';

const SURFACES = { public: 'The public API', native: "The binary's own exports" };

function describe(style: Style, { target, binaries, entries, notes }: Listing): string[] {
  const skipped = entries.filter((entry) => entry.skipped !== null).length;
  const sections = [...groupBy(entries, (entry) => entry.surface).values()].flatMap((group) => [
    '',
    style.whole(['bold', SURFACES[group[0].surface]]),
    ...group.map(({ name, kind, signature, skipped, deprecated }) =>
      style.whole(
        skipped === null ? `   ${name}` : ` – ${name}`,
        ['dim', signature?.replace(/^(?!\()/, ' ') ?? ''],
        ['cyan', kind === 'class' || kind === 'accessor' ? `   ${kind}` : ''],
        ['yellow', skipped === null ? '' : `   skipped: ${reasonOf(skipped, deprecated)}`],
        ['yellow', skipped === null && deprecated ? `   has a deprecation (${deprecated.place})` : ''],
      ),
    ),
  ]);
  return [
    style.whole(['bold', target.name], ` ${target.version ?? ''}`),
    ...binaries.map((binary) => style.whole(['dim', binary])),
    ...sections,
    '',
    ...notes.map((note) =>
      style.whole(` · ${note.kind}: ${note.function ? `${note.function}: ` : ''}${note.message}`),
    ),
    `${counted(entries.length, 'entry', 'entries')}: ${entries.length - skipped} would be called, ${skipped} skipped`,
  ];
}

export const listCommand: Register = (program, context) => {
  const command = program.command('list').allowExcessArguments(false);
  addOptions(command, 'list')
    .description('show what would be called, and what is skipped and why')
    .argument('[target]', "a .node file, a package folder or an installed package's name")
    .option('--json', 'print JSON')
    .action(async (target: string | undefined, flags: { json?: boolean }) => {
      const library = await context.library();
      const listing = await library.list({ ...givenOptions(command), target });
      if (flags.json) process.stdout.write(json(listing));
      else print(describe(styleFor(process.stdout), listing));
    });
};
