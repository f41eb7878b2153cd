import { constants, gzipSync } from 'node:zlib';
import type { Format } from './format.js';

const TEXT = Array.from({ length: 60 }, (_, at) => `line ${at * at}\n`).join('');
const HEADER_LENGTH = 10;
const HAS_NAME_AND_COMMENT = 0x18;

function named(member: Buffer): Buffer {
  const header = Buffer.from(member.subarray(0, HEADER_LENGTH));
  header[3] = HAS_NAME_AND_COMMENT;
  return Buffer.concat([header, Buffer.from('a.txt\0note\0'), member.subarray(HEADER_LENGTH)]);
}

export const gzip = (): Format => ({
  extension: 'gz',
  samples: [
    gzipSync(TEXT),
    gzipSync('abcabcabcabc', { strategy: constants.Z_FIXED }),
    gzipSync('stored', { level: 0 }),
    named(gzipSync('a')),
    Buffer.concat([gzipSync('one'), gzipSync('')]),
  ],
});
