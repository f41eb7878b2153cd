import { expect, test } from 'vitest';
import { codeOf, functionSpans } from '../../../src/search/changes/code-text.js';

test.each([
  ['native', 'a = b\n  * c;', [1, 2]],
  ['native', '/* one\n  two\n  * three */\n*p = 0; /* four */', [4]],
  ['native', '/* one */ a(); /* two */\n// three', [1]],
  ['native', 'a("/*");\nb();\nc("*/");', [1, 2, 3]],
  ['native', 'a(\'"\'); /* "\nb();\n*/', [1]],
  ['native', 'a(R"x(\n// text\n)x");', [1, 2, 3]],
  ['native', 'fn a<\'b>(c: &\'b str) /* d\'s\n*/\nlet e = r#"\n// " text\n"#;', [1, 3, 4, 5]],
  ['script', "a('src/*');\nb(/\\/*/);\nc(`\n// text`);\n// d", [1, 2, 3, 4]],
] as const)('in the %s text %j, the code is in lines %j', (language, text, lines) => {
  expect(codeOf(text.split('\n'), language).flatMap((code, at) => (code.trim() ? at + 1 : []))).toEqual(
    lines,
  );
});

test.each([
  ['int a(int b,\n  int c)\n{\nif (b) {\n}\n}\nint d;', '1-6'],
  ['namespace a {\nclass B {\n  int c();\n  int d() { return 1; }\n  int e;\n};\n}', '4-4'],
  ['fn a(b: [u8; 4]) {\n  c();\n}', '1-3'],
  ['A::A() : b{1} {\n  c();\n}', '1-3'],
  ['#define A(b) {\nimpl C {\n  fn d(&self) {\n  }\n}', '3-4'],
])('the functions of %j lie in %s', (text, spans) => {
  expect(
    functionSpans(text.split('\n'))
      .map((span) => span.join('-'))
      .join(),
  ).toBe(spans);
});
