import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { basename, normalize } from 'node:path';
import type { Section } from '../../target/elf.js';
import { TOOL_ENVIRONMENT } from './tools.js';

export interface SourcePlace {
  function: string | null;
  file: string;
  line: number | null;
}

export interface LineReader {
  /** The places of an offset, inlined ones first. Empty where the debug information has none. */
  places(offset: number): Promise<SourcePlace[]>;
  close(): void;
}

/** Neither tool ends an answer with a mark, so each question is followed by this one, whose echo is the mark. */
const LAST_ADDRESS = '0xfffffffe';
const ANSWER = /^0x[\da-f]+\n([^]*?)^0x0*fffffffe\n.*\n.*\n/m;

export function hasLineTable(sections: Section[]): boolean {
  return sections.some(({ name }) => /^\.(z?debug_line|gnu_debuglink)$/.test(name));
}

/** The tools also find a separate debug file by the binary's build id. */
export const mayHaveLines = (sections: Section[]): boolean =>
  hasLineTable(sections) || sections.some(({ name }) => name === '.note.gnu.build-id');

/** Keeps one tool running on one binary. After it fails or stalls, every answer is empty. */
export function openLineReader(tool: string, binary: string, timeoutMs: number): LineReader {
  const args = basename(tool).startsWith('llvm-')
    ? ['--output-style=GNU', '--print-address', '--functions', '--inlining', '--demangle', `--obj=${binary}`]
    : ['-a', '-f', '-i', '-C', '-e', binary];
  // In a group of its own, so that Ctrl-C leaves it to finish the report. It ends with its input.
  const child = spawn(tool, args, {
    env: TOOL_ENVIRONMENT,
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  for (const handle of [child, child.stdin as Socket, child.stdout as Socket]) handle.unref();

  const waiting: ((places: SourcePlace[]) => void)[] = [];
  let closed = false;
  const close = () => {
    closed = true;
    child.kill('SIGKILL');
    for (const answer of waiting.splice(0)) answer([]);
  };
  child.on('error', close).on('exit', close);
  child.stdin.on('error', close);

  let unread = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    unread += text;
    for (let match; (match = ANSWER.exec(unread));) {
      unread = unread.slice(match.index + match[0].length);
      waiting.shift()?.(parsePlaces(match[1] ?? ''));
    }
  });

  return {
    close,
    places: (offset) =>
      new Promise((resolve) => {
        if (closed) return resolve([]);
        const timer = setTimeout(close, timeoutMs);
        waiting.push((places) => {
          clearTimeout(timer);
          resolve(places);
        });
        child.stdin.write(`0x${offset.toString(16)}\n${LAST_ADDRESS}\n`);
      }),
  };
}

/** Pairs of lines: a function, then `file:line`. */
function parsePlaces(answer: string): SourcePlace[] {
  const places = [...answer.matchAll(/(.*)\n(.*):(\d+|\?).*\n/g)].map(
    ([, name = '??', file = '??', line]) => ({
      function: name === '??' ? null : name,
      file: normalize(file),
      line: Number(line) || null,
    }),
  );
  // With no line the tools fall back on the nearest symbol, which in a stripped binary is another function.
  return places.some(({ line }) => line !== null) ? places.filter(({ file }) => file !== '??') : [];
}
