// What source text says without its comments, and where its functions lie.

const COMMENTS = String.raw`\/\/.*|\/\*[^]*?(?:\*\/|$)`;
const STRING = String.raw`"(?:\\[^]|[^"\\\n])*"`;
/** Raw strings of C++ and Rust, and one character. Any other `'` is a lifetime or parts digits. */
const NATIVE_TEXTS = String.raw`R"(?<tag>[^\s(]*)\([^]*?\)\k<tag>"|\br(?<hashes>#*)"[^]*?"\k<hashes>|${STRING}|'(?:\\[^\n][^'\n]*|[^'\\\n])'`;
/** The last keeps an escaped slash of a regular expression from opening a comment. */
const SCRIPT_TEXTS = String.raw`${STRING}|'(?:\\[^]|[^'\\\n])*'|\x60(?:\\[^]|[^\x60\\])*\x60|\\.`;
const TOKENS = {
  native: new RegExp(`${COMMENTS}|${NATIVE_TEXTS}`, 'g'),
  script: new RegExp(`${COMMENTS}|${SCRIPT_TEXTS}`, 'g'),
};

/** `[u8; 4]` and `size{0}` may be part of a function's head. */
const WITHIN_HEAD = /\[[^[\]{}]*\]|(?<=\w)\{[^{};]*\}/g;

export type Language = keyof typeof TOKENS;

/** The same lines without comments, and with a filler in place of each quoted text. */
export function codeOf(lines: string[], language: Language): string[] {
  return lines
    .join('\n')
    .replace(TOKENS[language], (token) => token.replace(/[^\n]+/g, token.startsWith('/') ? ' ' : '""'))
    .split('\n');
}

/** The first and last line of each function with its head. Unlike a namespace or a class, that has parentheses. */
export function functionSpans(code: string[]): [first: number, last: number][] {
  const spans: [number, number][] = [];
  let head: number | undefined;
  let depth = 0;
  code.forEach((text, at) => {
    for (const mark of /^\s*#/.test(text) ? [] : (text.replace(WITHIN_HEAD, '').match(/[({};]/g) ?? [])) {
      if (depth > 0) {
        depth += Number(mark === '{') - Number(mark === '}');
        spans.at(-1)![1] = depth > 0 ? code.length : at + 1;
      } else if (mark === '{' && head !== undefined) {
        spans.push([head, code.length]);
        depth = 1;
      }
      head = depth === 0 && mark === '(' ? (head ?? at + 1) : undefined;
    }
  });
  return spans;
}
