import { basename } from 'node:path';
import type { Trial, TrialCall } from '../../../protocol/watcher.js';
import { isSame, leavesOf, OPAQUE, outputsOf, type Leaf } from '../memory/outputs.js';
import type { Holding, MemoryProbe } from '../memory/probe.js';

/** Of the calls that ran the export, or else of the `takers` or of all: the last one that failed, or the last. */
export function blamedCall(
  outcomes: TrialCall[],
  native: string | undefined,
  takers: TrialCall[] = [],
): TrialCall | undefined {
  const ownName = (name: string) => name.split(/[.#]/).at(-1);
  const named = outcomes.filter(({ entry }) => native !== undefined && ownName(entry) === ownName(native));
  const candidates = [named, takers].find(({ length }) => length > 0) ?? outcomes;
  return candidates.findLast(({ threw }) => threw) ?? candidates.at(-1);
}

export const keyOf = ({ resource, site }: Holding): string => `${resource} ${site}`;

export const heldByKey = (probe: MemoryProbe): Map<string, number> =>
  new Map(probe.holdings().map((one) => [keyOf(one), one.held]));

export type Blame = (holding: Holding) => TrialCall | undefined;

/** Runs the program, and sees what grows in each call. An export may have no name, or another than its wrapper. */
export async function runToBlame(
  probe: MemoryProbe,
  trial: Trial,
): Promise<{ calls: TrialCall[]; blame: Blame }> {
  const marks: Map<string, number>[] = [];
  const calls = await trial.run((made) => (marks[made] = heldByKey(probe)));
  const heldAt = (mark: number, holding: Holding) => marks[mark]?.get(keyOf(holding)) ?? 0;
  const takersOf = (holding: Holding) =>
    calls.filter((_, at) => heldAt(at + 1, holding) > heldAt(at, holding));
  return { calls, blame: (holding) => blamedCall(calls, holding.native, takersOf(holding)) };
}

/** Whether two runs gave different values, as they must if those name two things that are both open. */
function differ(
  first: TrialCall[],
  second: TrialCall[],
  counts: (leaf: Leaf) => boolean,
  read = outputsOf,
): boolean {
  return first.some((outcome, call) => {
    const other = second[call] && read(second[call]);
    return [...read(outcome)].some(
      ([path, leaf]) => !path.startsWith('error') && counts(leaf) && !isSame(leaf, other?.get(path)),
    );
  });
}

/** An object often keeps the path that it was opened with. That may be a handle, but it holds no address. */
function outputsWithoutFolder(call: TrialCall): Map<string, Leaf> {
  const outputs = outputsOf(call);
  for (const [path, leaf] of outputs)
    if (typeof leaf === 'string' && call.folder)
      outputs.set(path, leaf.replaceAll(basename(call.folder), ''));
  return outputs;
}

/** Linux maps nothing below 64 KiB. */
const isCount = (value: number) => Number.isInteger(value) && value >= 0 && value < 1 << 16;

/** Whether the program may have been given an address in a form that a search for pointers cannot see. */
export function mayHoldAddress(first: TrialCall[], second: TrialCall[]): boolean {
  const isWide = (leaf: Leaf) =>
    (typeof leaf === 'number' || typeof leaf === 'bigint') && !isCount(Number(leaf));
  return differ(first, second, (leaf) => typeof leaf === 'string' || isWide(leaf), outputsWithoutFolder);
}

/** Whether the program was given anything that it could pass to a function that closes what `opener` opened. */
export function mayHoldHandle(first: TrialCall[], second: TrialCall[], opener: TrialCall): boolean {
  const hasOpaque = (value: unknown) => [...leavesOf(value, '').values()].includes(OPAQUE);
  return (
    first.some(
      ({ entry, threw, result, args }) =>
        !threw && (hasOpaque(result) || (entry === opener.entry && hasOpaque(args))),
    ) || differ(first, second, () => true)
  );
}

/** A call that gives back at most a status, or what it was given, may have been asked to keep something open. */
export function isCommand({ threw, result, args }: TrialCall): boolean {
  const isStatus = (value: unknown) => !value || value === true || args.includes(value);
  return !threw && (Array.isArray(result) ? result.every(isStatus) : isStatus(result));
}
