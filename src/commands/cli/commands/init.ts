import { relativePath } from '../../../support/files.js';
import type { Register } from '../command.js';
import { print, styleFor, wrap } from '../style.js';

export const initCommand: Register = (program) => {
  program
    .command('init')
    .allowExcessArguments(false)
    .description('write a config file and a workflow for nights and pull requests; overwrites nothing')
    .argument('[target]', 'what to fuzz (default: the package in this folder)')
    .option('--quiet', 'for a public repository: publish no scripts, messages or stacks')
    .action(async (target: string | undefined, { quiet }: { quiet?: boolean }) => {
      const { init } = await import('../../init/init.js');
      const { files, advice } = init({ target, quiet });
      const style = styleFor(process.stdout);
      print([
        ...files.map(({ path, written }) =>
          style.whole(
            written ? ['green', ' wrote '] : ['yellow', ' kept  '],
            relativePath(process.cwd(), path),
            ['dim', written ? '' : ', which already exists'],
          ),
        ),
        ...advice.flatMap((text) => [
          '',
          ...wrap(text, style.width - 1).map((line) => style.whole(` ${line}`)),
        ]),
      ]);
    });
};
