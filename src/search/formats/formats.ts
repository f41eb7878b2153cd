import { CSS } from './css.js';
import type { Format } from './format.js';
import { gzip } from './gzip.js';
import { JAVASCRIPT } from './javascript.js';
import { jpeg } from './jpeg.js';
import { JSON_TEXT } from './json.js';
import { HTML, SVG, XML } from './markup.js';
import { png } from './png.js';
import { REGULAR_EXPRESSIONS } from './regular-expressions.js';
import { SQL } from './sql.js';
import { wav } from './wav.js';

export const allFormats = (): Format[] => [
  ...[JSON_TEXT, XML, SVG, HTML, CSS, SQL, JAVASCRIPT, REGULAR_EXPRESSIONS],
  ...[png(), jpeg(), wav(), gzip()],
];
