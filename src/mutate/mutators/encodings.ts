// Many parsers take text in UTF-16 too, and have a whole lexer for each byte order.

export interface WideEncoding {
  isBigEndian: boolean;
  hasMark: boolean;
}

const MARK = '\ufeff';

export const WIDE_ENCODINGS: WideEncoding[] = [false, true].flatMap((isBigEndian) =>
  [false, true].map((hasMark) => ({ isBigEndian, hasMark })),
);

export function encodeWide(text: string, { isBigEndian, hasMark }: WideEncoding): Buffer {
  const bytes = Buffer.from(hasMark ? MARK + text : text, 'utf16le');
  return isBigEndian ? bytes.swap16() : bytes;
}

/** Undefined unless the bytes begin as UTF-16 does: with its mark, or with two ASCII characters. */
export function decodeWide(bytes: Buffer): { text: string; encoding: WideEncoding } | undefined {
  if (bytes.length % 2 !== 0) return undefined;
  const isBigEndian = bytes[0] === 0 || bytes[0] === 0xfe;
  const whole = (isBigEndian ? Buffer.from(bytes).swap16() : bytes).toString('utf16le');
  const hasMark = whole.startsWith(MARK);
  if (!hasMark && !/^[ -~]{2}/.test(whole)) return undefined;
  return { text: whole.slice(Number(hasMark)), encoding: { isBigEndian, hasMark } };
}
