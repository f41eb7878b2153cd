import type { Prerequisite } from '../../doctor.js';
import { STATUS, type Register } from '../command.js';
import { print, styleFor, wrap, type Span, type Style } from '../style.js';

const NAME_WIDTH = 19;

function describe(style: Style, { name, ok, required, detail, fix }: Prerequisite): string[] {
  const mark: Span = ok ? ['green', '✔'] : required ? ['red', '✖'] : ['yellow', '?'];
  const [first = '', ...rest] = detail.split('\n');
  const indent = ' '.repeat(NAME_WIDTH + 3);
  const more = [...rest, ...wrap(fix ?? '', style.width - indent.length)];
  return [
    style.whole(' ', mark, ' ', ['bold', name.padEnd(NAME_WIDTH)], first),
    ...more.map((line) => style.whole(indent + line)),
  ];
}

export const doctorCommand: Register = (program, context) => {
  program
    .command('doctor')
    .allowExcessArguments(false)
    .description('show what works on this machine, and the fix for what does not')
    .action(async () => {
      const { doctor } = await import('../../doctor.js');
      const checks = await doctor();
      const ready = checks.every(({ ok, required }) => ok || !required);
      const style = styleFor(process.stdout);
      print([
        ...checks.flatMap((check) => describe(style, check)),
        '',
        ready ? ' Ready to fuzz.' : ' A run with the default options cannot be made here.',
      ]);
      if (!ready) context.status = STATUS.unusable;
    });
};
