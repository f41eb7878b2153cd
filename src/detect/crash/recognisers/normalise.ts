const TOKEN = /"(?:[^"\\]|\\.)*"|\b\d[\w.]*|[A-Za-z_][\w:]*(\s*\()?/g;
const MEANINGFUL = /^(0|NULL|nullptr|true|false|napi_\w+)$/;

/** The shape of an asserted expression: `key.size() == 32` and `nonce.size() == NONCE_BYTES` have the same. */
export function expressionShape(expression: string): string {
  const shape = expression
    .replace(TOKEN, (token, call: string | undefined) => {
      if (call) return token.replace(/^napi_\w+/, 'napi_*');
      return MEANINGFUL.test(token) ? token : '_';
    })
    .replace(/\s+/g, '')
    .replace(/_(?:(?:\.|->)_|\[[_0]\])+/g, '_');
  return withoutArguments(shape);
}

function withoutArguments(shape: string): string {
  let kept = '';
  let depth = 0;
  for (const character of shape) {
    if (depth > 0) {
      if (character === '(') depth++;
      if (character === ')' && --depth === 0) kept += ')';
      continue;
    }
    if (character === '(' && /(\w|_\*)$/.test(kept.slice(-2))) depth = 1;
    kept += character;
  }
  return kept;
}

/** The fixed part of a message: without the details after a colon, quoted values and numbers. */
export function gist(message: string): string {
  const [opening = ''] = message.slice(0, 200).split(/[:;] |\n/);
  return opening
    .replace(/(?<!\w)(["'`]).*?(?:\1|$)/g, (quoted) => (/^`\w+::\w+\(\)`$/.test(quoted) ? quoted : '_'))
    .replace(/-?\b\d[\w.]*/g, '_')
    .trim();
}
