import { UsageError } from './usage-error.js';
import { requiredText } from './files.js';

/** Reads a JSON file that a person wrote; a mistake in it is a UsageError with its line. */
export function readJsonFile(file: string): unknown {
  const text = requiredText(file);
  if (text.trim() === '') throw new UsageError(`${file} is empty. It should hold a JSON object, such as {}.`);
  if (complaint(text) === undefined) return JSON.parse(text);
  const lines = text.slice(0, validLength(text)).split(/\r\n|\r|\n/);
  const column = (lines.at(-1) ?? '').length + 1;
  throw new UsageError(
    `${file}:${lines.length}:${column}: this is not valid JSON. ` +
      'JSON needs double quotes and commas between items, and has no comments or trailing commas.',
  );
}

function complaint(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return (error as SyntaxError).message;
  }
}

/** V8 gives no position for an unexpected token, so search for the longest start that is merely unfinished. */
function validLength(text: string): number {
  let [valid, invalid] = [0, text.length + 1];
  while (invalid - valid > 1) {
    const length = (valid + invalid) >> 1;
    const message = complaint(text.slice(0, length));
    const position = Number(/ JSON at position (\d+)/.exec(message ?? '')?.[1]);
    if (message === undefined || message.startsWith('Unexpected end') || position >= length) valid = length;
    else invalid = length;
  }
  return valid;
}
