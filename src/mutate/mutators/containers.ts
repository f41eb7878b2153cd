// The binary formats that are a header and then chunks, each of which gives its own length.

export interface Container {
  /** How its files begin, in hex. */
  magic: string;
  headerLength: number;
  isBigEndian: boolean;
  /** The length of the chunk at `start`, where at least eight bytes are left. */
  chunkLength(bytes: Buffer, start: number): number;
  /** Makes checksums and totals right again, in place, since a decoder looks no further otherwise. */
  repair?(bytes: Buffer, chunks: Buffer[]): void;
}

const PNG: Container = {
  magic: '89504e470d0a1a0a',
  headerLength: 8,
  isBigEndian: true,
  chunkLength: (bytes, start) => 12 + bytes.readUInt32BE(start),
  repair(_, chunks) {
    // Each module that a child loads makes its forks and collections slower.
    const { crc32 } = process.getBuiltinModule('node:zlib');
    for (const chunk of chunks)
      if (chunk.length >= 12) chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  },
};

const START_OF_SCAN = 0xda;

const JPEG: Container = {
  magic: 'ffd8ff',
  headerLength: 2,
  isBigEndian: true,
  // A scan's data has no length, and is taken to run to the end.
  chunkLength: (bytes, start) =>
    bytes[start + 1] === START_OF_SCAN ? bytes.length - start : 2 + bytes.readUInt16BE(start + 2),
};

const RIFF: Container = {
  magic: '52494646',
  headerLength: 12,
  isBigEndian: false,
  chunkLength: (bytes, start) => 8 + 2 * Math.ceil(bytes.readUInt32LE(start + 4) / 2),
  repair: (bytes) => void bytes.writeUInt32LE(bytes.length - 8, 4),
};

const GZIP: Container = {
  magic: '1f8b08',
  headerLength: 3,
  isBigEndian: false,
  chunkLength: (bytes, start) => bytes.length - start,
};

export function containerOf(bytes: Buffer): Container | undefined {
  const start = bytes.toString('hex', 0, 8);
  return [PNG, JPEG, RIFF, GZIP].find(
    ({ magic, headerLength }) => start.startsWith(magic) && bytes.length > headerLength,
  );
}

/** Views of all that follows the header. The last takes whatever is left. */
export function chunksOf(bytes: Buffer, container: Container): Buffer[] {
  const chunks = [];
  for (let start = container.headerLength; start < bytes.length;) {
    const length = start + 8 <= bytes.length ? container.chunkLength(bytes, start) : bytes.length;
    chunks.push(bytes.subarray(start, (start += length)));
  }
  return chunks;
}
