import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../support/fixtures.js';
import { tempTree } from '../support/temp-tree.js';

const read = (...path: string[]) => fs.readFileSync(join(...path), 'utf8');

describe('the action', () => {
  function runStep(inputs: Record<string, string>) {
    const cwd = tempTree({
      'dist/cli.js': 'console.log(JSON.stringify(process.argv.slice(2))); process.exitCode = 1;',
    });
    const env = { PATH: process.env.PATH, GITHUB_ACTION_PATH: cwd, GITHUB_OUTPUT: 'output', ...inputs };
    const { status, stdout } = spawnSync('bash', [join(ROOT, '.github/scripts/action.sh')], {
      cwd,
      env,
      encoding: 'utf8',
    });
    return { status, args: stdout && JSON.parse(stdout), output: read(cwd, 'output') };
  }

  test('puts no expression into a script', () => {
    const scripts = read(ROOT, 'action.yml').match(/^ *run:.*/gm)!;
    expect(scripts).toHaveLength(3);
    for (const script of scripts) expect(script).not.toMatch(/\$\{\{|run: *[|>]/);
  });

  test('passes inputs on as they are, and the status back', () => {
    const text = 'a b $(echo c) "*"';
    expect(
      runStep({
        INPUT_TARGET: text,
        INPUT_OUT: text,
        INPUT_TIME: '',
        INPUT_QUIET: 'True',
        INPUT_ARGS: ` --skip=*\r\n\n--only\n${text}`,
      }),
    ).toEqual({
      status: 1,
      args: [`--out=${text}`, '--quiet', '--skip=*', '--only', text, '--', text],
      output: 'status=1\n',
    });
  });

  test('does not guess what an odd value of quiet means', () => {
    expect(runStep({ INPUT_QUIET: 'yes' })).toEqual({ status: 2, args: '', output: 'status=2\n' });
  });
});
