import { crc32, deflateSync } from 'node:zlib';
import type { Format } from './format.js';

const SIDE = 8;
const COLOURS = {
  grey: { type: 0, channels: 1 },
  rgb: { type: 2, channels: 3 },
  palette: { type: 3, channels: 1 },
  greyAlpha: { type: 4, channels: 2 },
  rgba: { type: 6, channels: 4 },
};
/** The width and height of each pass of an interlaced image of that side. */
const PASSES = [
  [1, 1],
  [1, 1],
  [2, 1],
  [2, 2],
  [4, 2],
  [4, 4],
  [8, 4],
] as const;
const FILTERS = 5;

const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex');

function chunk(type: string, data: Buffer): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

function image(
  colour: keyof typeof COLOURS,
  depth: number,
  extra: Buffer[] = [],
  isInterlaced = false,
): Buffer {
  const { type, channels } = COLOURS[colour];
  const rows = (isInterlaced ? PASSES : [[SIDE, SIDE] as const]).flatMap(([width, height]) =>
    Array.from({ length: height }, (_, row) => [
      row % FILTERS,
      ...Array.from({ length: Math.ceil((width * channels * depth) / 8) }, (_, at) => 37 * (at % 5) + row),
    ]),
  );
  return Buffer.concat([
    hex('89504e470d0a1a0a'),
    chunk('IHDR', Buffer.from([0, 0, 0, SIDE, 0, 0, 0, SIDE, depth, type, 0, 0, Number(isInterlaced)])),
    ...extra,
    chunk('IDAT', deflateSync(Buffer.from(rows.flat()))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

export const png = (): Format => ({
  extension: 'png',
  samples: [
    image('rgb', 8),
    image('rgba', 8, [], true),
    image('palette', 2, [chunk('PLTE', hex('000000 ff0000 00ff00 0000ff')), chunk('tRNS', hex('00 80'))]),
    image('grey', 1),
    image('greyAlpha', 16),
    image('rgb', 16, [
      chunk('gAMA', hex('0000b18f')),
      chunk('sRGB', hex('00')),
      chunk('bKGD', hex('0001 0002 0003')),
      chunk('pHYs', hex('00000b13 00000b13 01')),
      chunk('tIME', hex('07d0 01 01 00 00 00')),
      chunk('tEXt', Buffer.from('Title\0a')),
      chunk('zTXt', Buffer.concat([Buffer.from('Comment\0\0'), deflateSync('b')])),
    ]),
  ],
});
