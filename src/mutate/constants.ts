// Values that are worth trying on any addon.

const around = (powers: number[]) => powers.flatMap((power) => [2 ** power - 1, 2 ** power, 2 ** power + 1]);

export const EDGES = [
  -1,
  -2,
  ...around([7, 8, 15, 16, 31, 32]),
  2 ** 30,
  2 ** 24,
  -(2 ** 31),
  -(2 ** 31) - 1,
];
export const STRANGE = [
  NaN,
  Infinity,
  -Infinity,
  -0,
  0.5,
  -0.5,
  1.5,
  1e-9,
  5e-324,
  1e21,
  1e308,
  2 ** 53,
  -(2 ** 53),
  2 ** 63,
  2 ** 64,
];

export const SAMPLE_RATES = [8000, 12000, 16000, 22050, 24000, 32000, 44100, 48000, 96000];
/** Key and digest sizes, frames of audio, widths of images. */
export const CUSTOMARY = [
  10, 12, 16, 20, 24, 32, 48, 64, 100, 120, 128, 192, 240, 256, 480, 512, 640, 960, 1000, 1024, 1920, 2048,
  4096,
];

/** Keys, nonces and signatures, and sizes just off a vector's width. */
export const BYTE_SIZES = [
  4, 8, 12, 13, 15, 16, 17, 20, 24, 31, 32, 33, 48, 63, 64, 65, 96, 127, 128, 255, 256, 257,
];
export const LARGE_SIZES = [480, 512, 960, 1000, 1023, 1024, 1920, 3840, 4095, 4096, 4097, 8000];
export const HUGE_SIZES = [65535, 65536, 65537, 2 ** 20 + 1];

export const BIGINTS = [
  0n,
  1n,
  -1n,
  255n,
  256n,
  2n ** 32n,
  2n ** 63n - 1n,
  2n ** 63n,
  -(2n ** 63n),
  2n ** 64n - 1n,
  2n ** 64n,
  2n ** 128n,
  -(2n ** 200n),
  2n ** 2048n,
].map(String);

export const ENCODINGS = ['utf8', 'utf-8', 'ascii', 'latin1', 'utf16le', 'hex', 'base64', 'binary', 'buffer'];

export const AWKWARD_STRINGS = [
  '\0',
  'a\0b',
  '\ud800',
  '\udc00a',
  'é',
  '€',
  '😀',
  '\ufeff',
  ' ',
  '\n',
  '%s%s%n',
  '-1',
  '0',
  '1e999',
  '.',
  '/',
  '__proto__',
];

/** A small well-formed text of each common format. */
export const DOCUMENTS = [
  '{"a":[1,true,null]}',
  '[1,2]',
  '<a b="c">d</a>',
  '<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"><rect width="1" height="1"/></svg>',
  'a,b\n1,2',
  'a = 1;',
  'SELECT 1',
  '(a|b)*',
  'red',
  '#fff',
  '10px serif',
  'M0 0L1 1Z',
  'image/png',
  'png',
  'sha256',
  '00ff',
  'YQ==',
  'en-US',
  '1.0.0',
  '2000-01-01T00:00:00Z',
];
