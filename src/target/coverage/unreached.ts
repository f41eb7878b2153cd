// Divides the code that no call reached among the branches that were never taken.
import type { BinaryCoverage, Visitor } from './binary-coverage.js';
import { readLinks } from './links.js';
import type { Outline } from './outline.js';
import type { Constants } from './code/constants.js';

/** For functions that neither the search nor the census has decoded. Beyond it a function counts as one block. */
const DECODED_BYTES = 768 * 2 ** 10;

interface Place {
  covered: BinaryCoverage;
  address: number;
}

export interface UnreachedPart {
  covered: BinaryCoverage;
  /** The blocks that the branch never led to. */
  untaken: number[];
  /** False if no run came as far as the branch, because a call just before it threw or crashed. */
  wasLeft: boolean;
  /** The unreached blocks that lie nearer to this branch than to any other, those of called functions included. */
  blocks: number;
  /** The last instruction of the reached block before it. */
  branch: number;
  /** Who first reached that block. */
  visitor: Visitor | undefined;
  /** What that block compares with or refers to. */
  constants: Constants | undefined;
}

function untakenBranches(covered: BinaryCoverage): UnreachedPart[] {
  return [...covered.reached].flatMap(([from, visitor]) => {
    const { next = [], instructions = [] } = covered.blockAt(from) ?? {};
    const untaken = next.filter((address) => covered.isArmed(address));
    const wasLeft = next.some((address) => covered.reached.has(address));
    // A function's other blocks are armed after its first run, so its entry alone says nothing of them.
    if (untaken.length === 0 || (!wasLeft && covered.binary.functions.around(from)?.start === from))
      return [];
    const branch = instructions.at(-1) ?? from;
    const constants = wasLeft ? covered.constantsAt(from) : undefined;
    return [{ covered, untaken, wasLeft, blocks: 0, branch, visitor, constants }];
  });
}

/** Gives the function that a call leads to, in whichever of the binaries it lies. */
function callResolver(binaries: BinaryCoverage[]): (from: BinaryCoverage, target: number) => Place[] {
  const links = new Map(
    binaries.map((covered) => [covered, readLinks(covered.path, covered.binary.processor)]),
  );
  return (from, target) => {
    const name = links.get(from)?.stubs.get(target);
    const exportOf = (covered: BinaryCoverage) => links.get(covered)?.exports.get(name ?? '');
    const covered = name === undefined ? from : [from, ...binaries].find((one) => exportOf(one));
    const range = covered?.binary.functions.around(name === undefined ? target : (exportOf(covered) ?? 0));
    return covered && range ? [{ covered, address: range.start }] : [];
  };
}

/** The largest first. Calls through pointers are not followed, so each size is a lower bound. */
export function unreachedParts(binaries: BinaryCoverage[]): UnreachedPart[] {
  const resolve = callResolver(binaries);
  let bytesLeft = DECODED_BYTES;
  function blockAt({ covered, address }: Place): Outline | undefined {
    const range = covered.blockAt(address) ? undefined : covered.binary.functions.around(address);
    if (range && range.end - range.start <= bytesLeft) {
      bytesLeft -= range.end - range.start;
      covered.outlines(range);
    }
    return covered.blockAt(address);
  }

  const parts = binaries.flatMap(untakenBranches);
  const claimed = new Map(binaries.map((covered) => [covered, new Set<number>()]));
  const queue: [Place, UnreachedPart][] = [];
  function claim(place: Place, part: UnreachedPart): void {
    const { covered, address } = place;
    const taken = claimed.get(covered)!;
    if (covered.reached.has(address) || taken.has(address)) return;
    taken.add(address);
    part.blocks++;
    queue.push([place, part]);
  }

  for (const part of parts)
    for (const address of part.untaken) claim({ covered: part.covered, address }, part);
  for (const [place, part] of queue) {
    const { covered } = place;
    const { next = [], calls = [] } = blockAt(place) ?? {};
    for (const address of next) claim({ covered, address }, part);
    for (const callee of calls.flatMap((target) => resolve(covered, target))) claim(callee, part);
  }
  return parts.filter(({ blocks }) => blocks > 0).sort((one, other) => other.blocks - one.blocks);
}
