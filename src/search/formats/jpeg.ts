import type { Format } from './format.js';

const SIDE = 16;
const MARKERS = {
  baseline: 0xc0,
  progressive: 0xc2,
  huffman: 0xc4,
  scan: 0xda,
  quantisation: 0xdb,
  jfif: 0xe0,
  exif: 0xe1,
  comment: 0xfe,
};
/** In the codes of the tables below: a first coefficient of four bits, and a second of two before the block's end. */
const BITS = { dc: '01' + '1010', ac: '01' + '11' + '00' };

function segment(name: keyof typeof MARKERS, data: Iterable<number>): number[] {
  const length = [...data].length + 2;
  return [0xff, MARKERS[name], length >> 8, length & 0xff, ...data];
}

/** Two codes of two bits, for the symbols 0 and `symbol`. */
const huffmanTable = (id: number, symbol: number) =>
  segment('huffman', [id, 0, 2, ...Array<number>(14).fill(0), 0, symbol]);

function scan(components: number[], first: number, last: number, blocks: number): number[] {
  const bits = ((first === 0 ? BITS.dc : '') + (last > 0 ? BITS.ac : '')).repeat(blocks);
  const data = bits.match(/.{1,8}/g)!.map((byte) => parseInt(byte.padEnd(8, '1'), 2));
  return [
    ...segment('scan', [components.length, ...components.flatMap((id) => [id, 0]), first, last, 0]),
    ...data,
  ];
}

/** `sampling` has a byte for each component, with its horizontal and vertical factors. */
function image(
  frame: 'baseline' | 'progressive',
  sampling: number[],
  scans: number[][],
  extra: number[] = [],
) {
  const components = sampling.flatMap((factors, at) => [at + 1, factors, 0]);
  return Buffer.from([
    ...[0xff, 0xd8],
    ...segment('jfif', [...Buffer.from('JFIF\0'), 1, 1, 0, 0, 1, 0, 1, 0, 0]),
    ...extra,
    ...segment('quantisation', [0, ...Array<number>(64).fill(8)]),
    ...segment(frame, [8, 0, SIDE, 0, SIDE, sampling.length, ...components]),
    ...huffmanTable(0x00, 4),
    ...huffmanTable(0x10, 2),
    ...scans.flat(),
    ...[0xff, 0xd9],
  ]);
}

/** A directory with one tag, which says that the image is turned by a quarter. */
const EXIF = Buffer.from(
  '457869660000' + '4d4d002a00000008' + '0001' + '011200030000000100060000' + '00000000',
  'hex',
);

export const jpeg = (): Format => ({
  extension: 'jpg',
  samples: [
    image('baseline', [0x22, 0x11, 0x11], [scan([1, 2, 3], 0, 63, 6)]),
    image('baseline', [0x11], [scan([1], 0, 63, 4)]),
    image('progressive', [0x11], [scan([1], 0, 0, 4), scan([1], 1, 63, 4)]),
    image(
      'baseline',
      [0x11, 0x11, 0x11],
      [scan([1, 2, 3], 0, 63, 12)],
      [...segment('exif', EXIF), ...segment('comment', Buffer.from('a'))],
    ),
  ],
});
