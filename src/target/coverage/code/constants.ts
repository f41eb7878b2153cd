import type { Binary } from '../binary.js';
import type { Block } from './blocks.js';
import { comparesOf, type Compare } from './compares.js';
import type { Instruction, Operand } from './instructions.js';

/** What a block compares with or refers to. Strings are bytes, held as Latin-1 so that sets can tell them apart. */
export interface Constants {
  numbers: (number | bigint)[];
  strings: string[];
}

const LONGEST = 64;
/** How many blocks ahead the next piece of a comparison may lie. */
const PIECE_DISTANCE = 2;

/** Of the blocks that have any. */
export function constantsOf(binary: Binary, blocks: Block[]): Map<number, Constants> {
  const compares = comparesOf(blocks);
  const successors = new Map(blocks.map(({ address, next }) => [address, next]));

  /** A short memcmp, or a header that is checked byte by byte, compares one piece of memory after the other. */
  const joined = (text: string, base: number, start: number, block: number, distance: number): string => {
    const end = start + text.length;
    const piece = compares
      .get(block)
      ?.find(
        ({ place, size }) =>
          place?.base === base && place.offset > start && place.offset <= end && place.offset + size > end,
      );
    if (piece?.place && text.length < LONGEST)
      return joined(
        text + bytesOf(piece).slice(end - piece.place.offset),
        base,
        start,
        block,
        PIECE_DISTANCE,
      );
    for (const next of distance > 0 ? (successors.get(block) ?? []).slice(0, 2) : []) {
      const longer = joined(text, base, start, next, distance - 1);
      if (longer !== text) return longer;
    }
    return text;
  };

  const constants = new Map<number, Constants>();
  for (const { address, instructions } of blocks) {
    const own = compares.get(address) ?? [];
    const strings = own.filter(({ value }) => isTelling(value)).map(bytesOf);
    for (const compare of own) {
      const { place, size } = compare;
      const whole = place ? joined(bytesOf(compare), place.base, place.offset, address, PIECE_DISTANCE) : '';
      if (whole.length > size) strings.push(whole);
    }
    for (let index = 0; index < instructions.length; index++)
      if (instructions[index]!.operands.some(isStatic)) strings.push(...textsAt(binary, instructions, index));
    if (own.length + strings.length > 0)
      constants.set(address, { numbers: own.map(numberOf), strings: strings.map(withoutTerminator) });
  }
  return constants;
}

const isStatic = (operand: Operand) => operand.kind === 'static';

/** Mutation finds a single byte by itself, and -1 is everywhere. */
const isTelling = (value: bigint) => value > 0xffn && (value & (value + 1n)) !== 0n;

function bytesOf({ value, size }: Compare): string {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(value);
  return bytes.toString('latin1', 0, size);
}

/** Small negative numbers are meant as such; a large one is more likely a magic number. */
function numberOf({ value, size }: Compare): number | bigint {
  const signed = BigInt.asIntN(size * 8, value);
  const meant = size >= 4 && signed < 0n && signed >= -65536n ? signed : value;
  return meant <= Number.MAX_SAFE_INTEGER ? Number(meant) : meant;
}

/** An inlined strcmp compares the NUL too, which a JavaScript string does not hold. */
const withoutTerminator = (text: string) => (/^[ -~]{2,}\0$/.test(text) ? text.slice(0, -1) : text);

function textsAt(binary: Binary, instructions: Instruction[], index: number): string[] {
  const operand = instructions[index]?.operands.find(isStatic);
  if (!operand) return [];
  const data = binary.constantAt(operand.address).toString('latin1', 0, operand.size || LONGEST + 1);
  const text = /^[\t\n\r -~]*/.exec(data)?.[0] ?? '';
  if (text.length < 2) return [];
  if (data[text.length] === '\0' || text.length === operand.size) return [text];
  // Rust ends no string: its length is put in a register nearby.
  return instructions
    .slice(Math.max(0, index - 2), index + 4)
    .flatMap(({ name, operands: [, length] }) =>
      name === 'Mov' && length?.kind === 'immediate' && length.value >= 2n && length.value <= text.length
        ? [text.slice(0, Number(length.value))]
        : [],
    );
}
