import type { Format } from './format.js';

const FRAMES = 32;
const ENCODINGS = { integer: 1, float: 3 };

function chunk(type: string, ...parts: Buffer[]): Buffer {
  const bytes = Buffer.concat([Buffer.from(type), Buffer.alloc(4), ...parts]);
  bytes.writeUInt32LE(bytes.length - 8, 4);
  return bytes;
}

function sound(
  encoding: keyof typeof ENCODINGS,
  channels: number,
  rate: number,
  bits: number,
  ...extra: Buffer[]
) {
  const frameBytes = (channels * bits) / 8;
  const format = Buffer.alloc(16);
  format.writeUInt16LE(ENCODINGS[encoding], 0);
  format.writeUInt16LE(channels, 2);
  format.writeUInt32LE(rate, 4);
  format.writeUInt32LE(rate * frameBytes, 8);
  format.writeUInt16LE(frameBytes, 12);
  format.writeUInt16LE(bits, 14);
  // Bytes below 63 make floats between 0 and 1.
  const data = Buffer.from(Array.from({ length: FRAMES * frameBytes }, (_, at) => (7 * at) % 63));
  return chunk('RIFF', Buffer.from('WAVE'), chunk('fmt ', format), ...extra, chunk('data', data));
}

export const wav = (): Format => ({
  extension: 'wav',
  samples: [
    sound('integer', 1, 16_000, 16),
    sound('integer', 2, 44_100, 24, chunk('LIST', Buffer.from('INFO'), chunk('INAM', Buffer.from('a\0')))),
    sound('integer', 1, 8000, 8),
    sound('float', 2, 48_000, 32, chunk('fact', Buffer.from([FRAMES, 0, 0, 0]))),
  ],
});
