// Takes the code out of docs.

const FENCED = /^([ \t>]*)(`{3,}|~{3,})[ \t]*([\w+-]*)[^\n]*\n([^]*?)^[ \t>]*\2/gm;
const LANGUAGES = /^([cm]?js|javascript|node(js)?|ts|typescript|)$/i;

/** The blocks that are JavaScript or TypeScript, or do not say. */
export function markdownFragments(text: string): string[] {
  return [...text.replaceAll('\r\n', '\n').matchAll(FENCED)].flatMap(
    ([, indent = '', , language = '', code = '']) =>
      LANGUAGES.test(language) ? (indent.includes('>') ? code.replace(/^[ \t]*>/gm, '') : code) : [],
  );
}

/** What follows each `@example` in a file's comments. */
export function exampleFragments(source: string): string[] {
  const comments = source.includes('@example') ? (source.match(/\/\*\*[^]*?\*\//g) ?? []) : [];
  return comments.flatMap((comment) => {
    const text = comment.slice(3, -2).replace(/^[ \t]*\* ?/gm, '');
    const examples = text.split(/^[ \t]*(?=@\w)/m).filter((tag) => tag.startsWith('@example'));
    return examples.flatMap((tag) => {
      const code = tag.slice('@example'.length).replace(/<caption>[^]*?<\/caption>/, '');
      return code.includes('```') ? markdownFragments(code) : code;
    });
  });
}
