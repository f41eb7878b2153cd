// A burst follows a turn's leading step with many more, each with another content in one leaf.
// The child makes them in a tight loop, and the supervisor makes the same ones as programs.
import { isUtf8 } from 'node:buffer';
import { mayBeMasked } from '../program/masks.js';
import { changePlace } from '../program/places.js';
import type { Call, Program, Step } from '../program/program.js';
import { withContent } from '../program/text.js';
import { numberValue, stringValue, type Value, type View } from '../program/value.js';
import { EDGES } from './constants.js';
import { byteHelpFrom, contentOf } from './data.js';
import { documentMutator, type DocumentMutator } from './documents.js';
import { NOT_TEXT } from './features.js';
import { leavesOf, LONGEST_LEAF, type Leaf } from './leaves.js';
import type { Lane } from './loop.js';
import { Mutant } from './mutators/mutant.js';
import { mutateInPlace } from './mutators/mutate-bytes.js';
import { Random } from './random.js';
import type { Generated } from './slice.js';
import { noteMutator } from './trail.js';

/** A buffer's mutant is at most this long. */
export const BURST_CAPACITY = 2 * LONGEST_LEAF;
const RESIZABLE: View[] = ['Buffer', 'Uint8Array', 'Uint8ClampedArray'];
/** Of a hundred mutants of a document. The rest change only bytes, which is cheap and reaches the lexer's errors. */
const SHARES = { structured: 45, both: 20 };
const ANY_NUMBER_SHARE = 0.5;
const SMALL = 16;

const NO_BYTES = Buffer.alloc(0);
const mutant = new Mutant(BURST_CAPACITY);
const random = new Random();

export interface Varied extends Leaf {
  /** What it holds in the program itself. Empty for a number. */
  original: Uint8Array;
  /** Its mutants may have any length, or for a number any value. */
  isFree: boolean;
  mutateDocument: DocumentMutator | undefined;
}

/** Whether one value can serve many calls. A result can be looked up anew only where it is an argument by itself. */
function isReusable(value: Value, isNested: boolean): boolean {
  switch (value.kind) {
    case 'array':
      return value.items.every((item) => isReusable(item, true));
    case 'object':
      return value.fields.every(
        (field) => !field.getter && field.key !== '__proto__' && isReusable(field.value, true),
      );
    case 'ref':
      return !isNested;
    case 'bytes':
      return value.backing === undefined;
    default:
      return !['callback', 'done', 'proxy', 'path'].includes(value.kind);
  }
}

const isRepeatable = (step: Step): step is Call =>
  step.op === 'call' && !step.wait && !step.self && step.args.every((arg) => isReusable(arg, false));

/** A value alone may choose a deprecated overload. */
export const canBurst = (steps: Step[], { overloads }: Lane): boolean =>
  steps.every((step) => isRepeatable(step) && !Object.hasOwn(overloads, step.entry));

const nearCount = (old: number) =>
  !Number.isInteger(old) ? Infinity : old === 0 ? 2 : Math.max(SMALL, Math.abs(old));

/** No larger than the original by much, so that a size that was quick and sound stays so. */
function nearNumber(old: number, random: Random): number {
  if (!Number.isInteger(old)) return (old * random.next()) / 2 ** 29;
  if (old < 0) return -nearNumber(-old, random);
  return Number(old > 0) + random.below(nearCount(old));
}

export class Burst {
  /** After `draw`, the new content of a buffer or a string. */
  readonly mutant = mutant;
  /** After `draw`, the new value of a number or a string. */
  scalar: number | string = 0;
  private readonly keepsText: boolean;

  private constructor(
    private readonly lane: Lane,
    private readonly seed: number,
    readonly ofDocuments: boolean,
    readonly program: Program,
    /** The program's last steps, which are run again for each mutant. */
    readonly calls: Call[],
    readonly leaves: Varied[],
  ) {
    this.keepsText = lane.avoid.includes(NOT_TEXT);
  }

  /** The program's steps from `from` on are repeated, and must be such that they `canBurst`. */
  static of(
    lane: Lane,
    seed: number,
    program: Program,
    from: number,
    random: Random,
    ofDocuments: boolean,
  ): Burst {
    const calls = program.steps.slice(from) as Call[];
    const isBold = lane.avoid.length === 0 && random.chance(lane.boldness);
    const resizes = isBold && random.chance(0.5);
    const all = leavesOf(calls);
    const isOfNumbers = program.steps.length === 1 && all.every(({ value }) => value.kind === 'number');
    const leaves = all.flatMap((leaf): Varied[] => {
      const { value } = leaf;
      if (value.kind === 'number')
        return ofDocuments
          ? []
          : [{ ...leaf, original: NO_BYTES, isFree: isBold && isOfNumbers, mutateDocument: undefined }];
      // A mutant is made in place, where no mask is filled in.
      if (mayBeMasked(value)) return [];
      const mayResize = value.kind === 'string' || (RESIZABLE.includes(value.view) && !value.offset);
      const isParsed = ofDocuments && mayResize && leaf.call === calls.length - 1;
      const mutateDocument = isParsed ? documentMutator(lane.dictionary, value) : undefined;
      if (ofDocuments && !mutateDocument) return [];
      const original = value.kind === 'string' ? Buffer.from(value.value) : contentOf(value);
      const isFree = isParsed || (mayResize && resizes);
      return isFree || original.length > 0 ? [{ ...leaf, original, isFree, mutateDocument }] : [];
    });
    return new Burst(lane, seed, ofDocuments && leaves.length > 0, program, calls, leaves);
  }

  /** Makes the mutant of this index, and gives the place of its leaf among `leaves`, if it has any. */
  draw(index: number): number {
    const { leaves } = this;
    if (leaves.length === 0) return 0;
    random.restart(this.seed, index);
    const at = random.below(leaves.length);
    const { value, original, isFree, mutateDocument } = leaves[at]!;
    if (value.kind === 'number') {
      noteMutator('number in place');
      this.scalar =
        isFree && random.chance(ANY_NUMBER_SHARE) ? this.anyNumber() : nearNumber(value.value, random);
      return at;
    }
    const roll = mutateDocument ? random.below(100) : 100;
    mutant.load(roll < SHARES.structured + SHARES.both ? mutateDocument!(random) : original);
    mutant.favoursStart = !mutateDocument || random.chance(0.2);
    if (roll >= SHARES.structured) mutateInPlace(mutant, random, byteHelpFrom(this.lane.dictionary));
    if (
      this.keepsText &&
      mutateDocument &&
      roll >= SHARES.structured &&
      !isUtf8(mutant.content) &&
      isUtf8(original)
    )
      for (let at = 0; at < mutant.length; at++) mutant.bytes[at]! &= 0x7f;
    if (!isFree) {
      for (let end = mutant.length; end < original.length; end++) mutant.bytes[end] = original[end]!;
      mutant.length = Math.min(original.length, BURST_CAPACITY);
    }
    if (value.kind === 'string') this.scalar = mutant.bytes.toString('utf8', 0, mutant.length);
    return at;
  }

  programAt(index: number): Generated {
    const leaf = this.leaves[this.draw(index)];
    const { program, calls, scalar } = this;
    if (!leaf) return { program, focus: calls.at(-1) };
    const old = leaf.value;
    const bytes = (old: Value & { kind: 'bytes' }): Value =>
      leaf.isFree ? withContent(old, mutant.content) : { ...old, fill: mutant.content.toString('hex') };
    const value =
      old.kind === 'bytes'
        ? bytes(old)
        : typeof scalar === 'number'
          ? numberValue(scalar)
          : stringValue(scalar);
    const call = calls[leaf.call]!;
    const changed = calls.with(leaf.call, { ...call, args: changePlace(call.args, leaf.spot, () => value) });
    const shared = program.steps.length - calls.length;
    const steps = [...program.steps.slice(0, shared), ...changed];
    return { program: { steps, watch: program.watch }, focus: changed.at(-1) };
  }

  private anyNumber(): number {
    const { numbers, pool } = this.lane.dictionary;
    const list = random.chance(0.5) ? numbers : random.chance(0.5) ? EDGES : pool.numbers;
    return list.length > 0 && random.chance(0.5)
      ? random.pick(list)
      : (random.next() - 2 ** 29) >> random.below(30);
  }
}
