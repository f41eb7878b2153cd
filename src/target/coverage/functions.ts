export interface Range {
  start: number;
  end: number;
}

/** Version 1, with 32-bit offsets in its table: what every linker writes. */
const USUAL_HEADER = 0x3b031b01;

/** The ranges that have unwind information, sorted. Compilers give it to every function, stripped or not. */
export class Functions {
  readonly starts: number[] = [];
  private readonly ends: number[] = [];

  /** Takes .eh_frame_hdr and .eh_frame with their addresses, and keeps what lies in `text`. */
  constructor(header: Buffer, headerAddress: number, frames: Buffer, framesAddress: number, text: Range) {
    if (header.length < 12 || header.readUInt32LE(0) !== USUAL_HEADER) return;
    const tableEnd = Math.min(header.length - 7, 12 + header.readUInt32LE(8) * 8);
    for (let row = 12; row < tableEnd; row += 8) {
      const start = headerAddress + header.readInt32LE(row);
      const field = headerAddress + header.readInt32LE(row + 4) + 8 - framesAddress;
      if (field < 0 || field + 8 > frames.length) continue;
      // A record that names the same start as the table is in the usual encoding.
      if (framesAddress + field + frames.readInt32LE(field) !== start) continue;
      const end = start + frames.readUInt32LE(field + 4);
      if (start < (this.ends.at(-1) ?? text.start) || end <= start || end > text.end) continue;
      this.starts.push(start);
      this.ends.push(end);
    }
  }

  around(address: number): Range | undefined {
    let low = 0;
    for (let high = this.starts.length; high - low > 1;) {
      const middle = (low + high) >>> 1;
      if ((this.starts[middle] ?? 0) <= address) low = middle;
      else high = middle;
    }
    const [start = 0, end = 0] = [this.starts[low], this.ends[low]];
    return start <= address && address < end ? { start, end } : undefined;
  }
}
