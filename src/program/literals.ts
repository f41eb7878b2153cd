// Plain values as JavaScript source.
import { FORMS, latin1Of, mayHoldMask, mayHoldMaskInHex, piecesOf, type Mask } from './masks.js';
import { textIn } from './text.js';
import { byteLength, VIEW_WIDTHS, type BytesValue, type Key } from './value.js';

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

/** In printable ASCII, so that no editor, terminal, CI log or page can change or misread it. */
export function quote(text: string): string {
  const escaped = JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\"|\\\\|'/g, (match) => (match === '\\"' ? '"' : match === "'" ? "\\'" : match))
    .replace(/[^ -~]|#(?=#\w*\[)/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `'${escaped}'`;
}

/** A string, or a buffer for a form that is decoded. */
const printVariable = ({ name, form }: Mask): string => FORMS[form].code.replace('$', `process.env.${name}`);

/** As `quote`, with its masks filled in from the environment. */
export function printText(text: string): string {
  if (!mayHoldMask(text)) return quote(text);
  const parts = piecesOf(text).map((piece) => {
    if (typeof piece === 'string') return quote(piece);
    const whole = printVariable(piece) + ('isBytes' in FORMS[piece.form] ? '.toString()' : '');
    return piece.range ? `${whole}.slice(${piece.range.join(', ')})` : whole;
  });
  return parts.length === 1 ? parts[0]! : `(${parts.join(' + ')})`;
}

/** A buffer, or undefined if the bytes hold no mask. */
function printMaskedBytes(hex: string): string | undefined {
  if (!mayHoldMaskInHex(hex)) return undefined;
  const parts = piecesOf(latin1Of(hex)).map((piece) => {
    if (typeof piece === 'string') return `Buffer.from(${quote(piece)}, 'latin1')`;
    const whole =
      'isBytes' in FORMS[piece.form] ? printVariable(piece) : `Buffer.from(${printVariable(piece)})`;
    return piece.range ? `${whole}.subarray(${piece.range.join(', ')})` : whole;
  });
  return parts.length === 1 ? parts[0] : `Buffer.concat([${parts.join(', ')}])`;
}

export function printNumber(value: number | string): string {
  if (typeof value === 'string' || Math.abs(value) < 2 ** 20 || !Number.isInteger(value))
    return String(value);
  const power = Math.round(Math.log2(Math.abs(value)));
  const rest = Math.abs(value) - 2 ** power;
  if (Math.abs(rest) > 1 || power > 64) return String(value);
  const text = `2 ** ${power}${rest === 0 ? '' : rest > 0 ? ' + 1' : ' - 1'}`;
  return value < 0 ? `-(${text})` : text;
}

/** A symbol is looked for on the object that `holder` prints. */
export function printKey(key: Key, holder: string): string {
  if (typeof key === 'string') return quote(key);
  const known = /^Symbol\.(\w+)$/.exec(key.symbol);
  return known && known[1]! in Symbol ? key.symbol : `symbolOf(${holder}, ${quote(key.symbol)})`;
}

export function printMember(holder: string, key: Key): string {
  if (typeof key === 'string' && IDENTIFIER.test(key)) return `${holder}.${key}`;
  return `${holder}[${typeof key === 'string' && /^(0|[1-9]\d{0,8})$/.test(key) ? key : printKey(key, holder)}]`;
}

export function printFieldKey(key: string): string {
  // Written plainly, this one would set the prototype.
  if (key === '__proto__') return `[${quote(key)}]`;
  if (mayHoldMask(key)) return `[${printText(key)}]`;
  return IDENTIFIER.test(key) ? key : quote(key);
}

function printBuffer(bytes: number, fill: string): string {
  const size = printNumber(bytes);
  const masked = printMaskedBytes(fill);
  if (masked) return `Buffer.alloc(${size}, ${masked})`;
  const pattern = fill.slice(0, 2 * bytes);
  if (/^0*$/.test(pattern)) return `Buffer.alloc(${size})`;
  if (pattern.length === 2) return `Buffer.alloc(${size}, 0x${pattern})`;
  const text = textIn(Buffer.from(pattern, 'hex'));
  return `Buffer.alloc(${size}, ${text === undefined ? `'${pattern}', 'hex'` : quote(text)})`;
}

/** For the script's `file`, which takes hex or a buffer. One byte is shown as a number, as in a buffer. */
export function printFileContent(hex: string): string {
  const text = textIn(Buffer.from(hex, 'hex'));
  return printMaskedBytes(hex) ?? (text && hex.length > 2 ? `Buffer.from(${quote(text)})` : `'${hex}'`);
}

/** `Buffer.alloc` never uses Node's pool, so each value has an ArrayBuffer of its own. */
export function printBytes(value: BytesValue): string {
  const { view, length, fill, backing } = value;
  const bytes = byteLength(value);
  const offset = view === 'ArrayBuffer' ? 0 : (value.offset ?? 0) * VIEW_WIDTHS[view];
  const isZero = /^0*$/.test(fill);
  if (!backing && offset === 0) {
    if (view === 'Buffer') return printBuffer(bytes, fill);
    if (isZero && view !== 'DataView') return `new ${view}(${printNumber(length)})`;
    const buffer = `${printBuffer(bytes, fill)}.buffer`;
    return view === 'ArrayBuffer' ? buffer : `new ${view}(${buffer})`;
  }
  const total = printNumber(offset + bytes);
  const limit =
    backing === 'resizable' ? `, { maxByteLength: ${printNumber(2 * (offset + bytes) + 16)} }` : '';
  let store = `new ${backing === 'shared' ? 'Shared' : ''}ArrayBuffer(${total}${limit})`;
  if (!isZero && bytes > 0) store = `filled(${store}, ${printMaskedBytes(fill) ?? `'${fill}'`}, ${offset})`;
  const range = `${store}, ${offset}, ${printNumber(length)}`;
  const made =
    view === 'ArrayBuffer' ? store : view === 'Buffer' ? `Buffer.from(${range})` : `new ${view}(${range})`;
  return backing === 'detached' ? `detach(${made})` : made;
}
