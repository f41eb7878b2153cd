import { lines, type Format } from './format.js';

export const REGULAR_EXPRESSIONS: Format = {
  extension: 'txt',
  samples: lines(String.raw`
^(a|bc)*[d-f]+\d{2,3}.?$
(?:ab)+?c*?d??e{2}f{1,}?(|g)
[^a-z0-9_][\w\s\-\]]\D\W\S\b\B[[:alpha:]]
(?<year>\d{4})-(\d\d)\2\k<year>
(?=a)a(?!b)(?<=a)(?<!c)(.)
(\x41\u0042\t\n\0\cA\.\\|é+[α-ω]😀)
(\p{L}+\P{Nd}[\p{Lu}\d]\p{Greek})
(?i)\A(?P<name>a)(?s:.)(?m:^b$)\Qa.b\E\z
(?>a+)b*+(c)?(?(1)d|e)(?#note)(f(?2)?)
`),
};
