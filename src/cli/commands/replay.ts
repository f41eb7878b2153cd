import type { ReplayResult } from '../../report/report.js';
import { clip, counted } from '../../report/text.js';
import { addOptions, givenOptions, STATUS, type Register } from '../command.js';
import { print, styleFor, type Style } from '../style.js';

function describe(style: Style, results: ReplayResult[], interrupted: boolean): string[] {
  const recurred = results.filter((result) => result.recurred).length;
  const rows = results.map(({ id, function: name, kind, recurred, message }) =>
    style.whole(
      recurred ? ['red', ' ✖ recurs '] : ['green', ' ✔ gone   '],
      ['dim', ` ${id}  `],
      ['bold', name],
      `   ${kind}`,
      recurred
        ? `: ${clip(message.replace(`${kind}: `, ''), 200)}`
        : ['dim', message && `; now: ${clip(message, 200)}`],
    ),
  );
  return [
    ...rows,
    ` ${interrupted ? 'interrupted: ' : ''}${recurred} of ${counted(results.length, 'finding')} recurred`,
  ];
}

export const replayCommand: Register = (program, session) => {
  const command = program.command('replay').allowExcessArguments(false);
  addOptions(command, 'replay')
    .description('run findings again, confined; the status is 1 when one recurs')
    .argument('<path>', "one finding's folder, or an output folder")
    .option('--against <target>', 'run them on another build')
    .action(async (path: string, { against }: { against?: string }) => {
      const library = await session.library();
      const signal = session.interruption();
      const options = { ...givenOptions(command), ...(against !== undefined && { against }) };
      const results = await library.replay(path, options, { signal });
      print(describe(styleFor(process.stdout), results, signal.aborted));
      if (results.some(({ recurred }) => recurred)) session.status = STATUS.findings;
    });
};
