// The source lines of very many offsets, from one run of a tool.
import { execFile } from 'node:child_process';
import { basename, normalize } from 'node:path';
import { TOOL_ENVIRONMENT } from './tools.js';

export interface Line {
  file: string;
  line: number;
}

const MOST_OUTPUT_BYTES = 256 * 2 ** 20;

/**
 * For each offset in turn, its lines with the inlined ones first. The result is shorter than `offsets` if the
 * tool fails or runs out of time.
 */
export function readManyLines(
  tool: string,
  binary: string,
  offsets: number[],
  timeoutMs: number,
): Promise<Line[][]> {
  const args = basename(tool).startsWith('llvm-')
    ? ['--output-style=GNU', '--print-address', '--functions=none', '--inlining', `--obj=${binary}`]
    : ['-a', '-i', '-e', binary];
  return new Promise((resolve) => {
    const child = execFile(
      tool,
      args,
      { env: TOOL_ENVIRONMENT, timeout: timeoutMs, killSignal: 'SIGKILL', maxBuffer: MOST_OUTPUT_BYTES },
      (error, output) => resolve(parseAnswers(output, offsets).slice(0, error ? -1 : undefined)),
    );
    child.stdin?.on('error', () => undefined).end(offsets.map((at) => `0x${at.toString(16)}\n`).join(''));
  });
}

function parseAnswers(output: string, offsets: number[]): Line[][] {
  const answers: Line[][] = [];
  const files = new Map<string, string>();
  for (const text of output.split('\n')) {
    if (text.startsWith('0x') && Number(text) === offsets[answers.length]) {
      answers.push([]);
      continue;
    }
    const [, file = '??', line] = /^(.*):([1-9]\d*)(?: \(discriminator \d+\))?$/.exec(text) ?? [];
    if (file === '??') continue;
    if (!files.has(file)) files.set(file, normalize(file));
    answers.at(-1)?.push({ file: files.get(file)!, line: Number(line) });
  }
  return answers;
}
