import { basename } from 'node:path';
import type { Diagnosis } from '../../../protocol/diagnosis.js';
import type { LineRecogniser } from '../crash-log.js';
import { expressionShape } from './normalise.js';

/** Sites use the file's own name: where no program name precedes the path, earlier output runs into it. */
function assertion(text: string, expression: string, file: string, line: string): Diagnosis {
  return {
    kind: 'assertion',
    message: `${text} (${file}:${line})`,
    site: `assertion ${basename(file)}:${line}`,
    cause: `assertion ${expressionShape(expression)}`,
  };
}

/** ``program: file:line: function: Assertion `x' failed.`` libstdc++ prints no program, and quotes as `'x'`. */
export const glibcAssertion: LineRecogniser = (line) => {
  if (!/' failed\.\s*$/.test(line)) return undefined;
  const match = /: (Assertion [`'](.*)' failed)\.\s*$/.exec(line);
  if (!match) return undefined;
  const [, text = '', expression = ''] = match;
  const place = [...line.slice(0, match.index + 2).matchAll(/:(\d+): /g)].at(-1);
  if (!place) return undefined;
  const file = line.slice(0, place.index).split(': ').at(-1) ?? '';
  return assertion(text, expression, file, place[1] ?? '');
};

/** `Fatal glibc error: file:line (function): assertion failed: x`, for the library's own assertions after 2.36. */
export const glibcOwnAssertion: LineRecogniser = (line) => {
  const match = /Fatal glibc error: (\S+):(\d+) \(\w+\): (assertion failed: (.*))/.exec(line);
  if (!match) return undefined;
  const [, file = '', number = '', text = '', expression = ''] = match;
  return assertion(text, expression, file, number);
};

/** `Assertion failed: x (file: function: line)` */
export const muslAssertion: LineRecogniser = (line) => {
  const match = /(Assertion failed: (.*)) \(([^:()]+): [^ ]+: (\d+)\)\s*$/.exec(line);
  if (!match) return undefined;
  const [, text = '', expression = '', file = '', number = ''] = match;
  return assertion(text, expression, file, number);
};

/** `#  node[pid]: function at file:line`, then `#  Assertion failed: x` */
export const nodeCheck: LineRecogniser = (line, index, { lines }) => {
  const match = /^\s*#\s+(Assertion failed: (.*))/.exec(line);
  const place = match && / at (\S+):(\d+)\s*$/.exec(lines[index - 1] ?? '');
  if (!place) return undefined;
  const [, text = '', expression = ''] = match;
  const [, file = '', number = ''] = place;
  // Node's line numbers differ between its versions, where the addon's fault does not.
  const site = `assertion ${basename(file)} ${expression}`;
  return { ...assertion(text, expression, file, number), site, cause: site };
};
