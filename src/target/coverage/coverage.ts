import { realPaths } from '../../support/files.js';
import { isUnpacked } from '../unpacked.js';
import { BinaryCoverage, type Visitor } from './binary-coverage.js';
import { readBinary } from './binary.js';
import { isPackageFile, librariesOf } from './own-libraries.js';
import type { Constants } from './code/constants.js';
import { MOST_BINARIES, MOST_BLOCKS, SharedFile } from './shared-file.js';

export interface Gain {
  /** How many blocks no child had reached before. */
  blocks: number;
  /** What the new blocks, and the unreached ones right behind them, compare with or refer to. */
  numbers: (number | bigint)[];
  strings: Uint8Array[];
}

export interface Unmeasured {
  path: string;
  reason: string;
}

export interface Coverage {
  /** Of the shared file, for children to inherit. */
  descriptor: number;
  binaries: BinaryCoverage[];
  unmeasured: Unmeasured[];
  /** Publishes these addons and their own libraries, whether loaded yet or not. Gives the new ones that get no coverage. */
  add(paths: string[]): Unmeasured[];
  /** For addons that a child says it has loaded. It may name any file, so only those of packages are taken. */
  addLate(paths: string[]): void;
  /**
   * After a job, however it ended: takes the hits of the executor's child, and publishes what follows from them.
   * It starts on no function once it has been decoding for `mostMs`.
   */
  takeGain(slot: number, entries?: Visitor[], mostMs?: number): Gain & { byEntry: () => [string, Gain][] };
  /** In place of `takeGain`: the hits only show which functions run, and so count when they come again. */
  noteFunctions(slot: number): void;
  /** Arms the blocks of every function that is known to run, unless that takes more than `mostMs`. */
  catchUp(mostMs?: number): void;
  /** Lets children see what was armed directly through `binaries`. */
  publish(): void;
  /** How many blocks have been reached. */
  total(): number;
  /** How many blocks have been given a breakpoint so far. */
  armedCount(): number;
  close(): void;
}

interface Hit {
  binary: BinaryCoverage;
  address: number;
  /** Whose call it was in. */
  name: string | undefined;
}

/** Bytes of code decoded for one job; the rest waits for the next. A count, so that runs repeat. */
const DECODING_BUDGET = 96 * 1024;

/** Creates the shared file, which may be unlinked at once. Reading binaries is left to `add`. */
export function openCoverage(path: string): Coverage {
  const file = new SharedFile(path);
  const binaries: BinaryCoverage[] = [];
  const added = new Set<string>();
  const addons: string[] = [];
  const unmeasured: Unmeasured[] = [];
  const waiting: Hit[] = [];
  let armed = 0;
  let total = 0;

  function addOne(real: string): string | undefined {
    if (binaries.length === MOST_BINARIES) return `only ${MOST_BINARIES} binaries get coverage`;
    if (isUnpacked(real)) return 'each child unpacks a copy of its own';
    const binary = readBinary(real);
    if (typeof binary === 'string') return binary;
    const index = binaries.length;
    file.describe(index, binary);
    binaries.push(
      new BinaryCoverage(real, binary, (address, action) => {
        if (action === 'arm' && armed++ >= MOST_BLOCKS) return false;
        file.order(index, address, action);
        return true;
      }),
    );
    return undefined;
  }

  function addWithLibraries(reals: string[]): Unmeasured[] {
    const fresh = reals.filter((real) => !added.has(real));
    const refused = [...fresh, ...fresh.flatMap((real) => librariesOf(real, addons))].flatMap((real) => {
      const reason = added.has(real) ? undefined : addOne(real);
      added.add(real);
      return reason ? [{ path: real, reason }] : [];
    });
    unmeasured.push(...refused);
    file.publish();
    return refused;
  }

  function enterWaiting(mostMs: number, budget = DECODING_BUDGET): Hit[] {
    const deadline = performance.now() + mostMs;
    const last = waiting.findIndex(
      ({ binary, address }) => (budget -= binary.enter(address)) <= 0 || performance.now() > deadline,
    );
    return waiting.splice(0, last < 0 ? waiting.length : last + 1);
  }

  return {
    descriptor: file.descriptor,
    binaries,
    unmeasured,
    add(paths) {
      const reals = paths.flatMap(realPaths);
      addons.push(...reals);
      return addWithLibraries(reals);
    },
    addLate(paths) {
      addWithLibraries(
        paths.flatMap(realPaths).filter((real) => !added.has(real) && isPackageFile(real, addons)),
      );
    },
    takeGain(slot, entries = [], mostMs = Infinity) {
      const reached = file.takeHits(slot).flatMap(({ binary: index, address, entry }) => {
        const binary = binaries[index];
        return binary?.reach(address, entries[entry])
          ? [{ binary, address, name: entries[entry]?.name }]
          : [];
      });
      total += reached.length;
      for (const hit of reached) if (!hit.binary.isEntered(hit.address)) waiting.push(hit);
      const entered = enterWaiting(mostMs);
      file.publish();
      const telling = [...reached, ...entered].map((hit, at) => ({
        name: hit.name,
        isNew: at < reached.length,
        constants: hit.binary.constantsAround(hit.address),
      }));
      const gainOf = (some: typeof telling) =>
        gain(
          some.filter(({ isNew }) => isNew).length,
          some.flatMap(({ constants }) => constants),
        );
      const names = () => [...new Set(telling.flatMap(({ name }) => name ?? []))];
      return {
        ...gainOf(telling),
        byEntry: () => names().map((name) => [name, gainOf(telling.filter((one) => one.name === name))]),
      };
    },
    noteFunctions(slot) {
      for (const { binary: index, address } of file.takeHits(slot)) {
        const binary = binaries[index];
        if (binary?.isArmed(address) && !binary.isEntered(address))
          waiting.push({ binary, address, name: undefined });
      }
    },
    catchUp(mostMs = Infinity) {
      enterWaiting(mostMs, Infinity);
      file.publish();
    },
    publish: () => file.publish(),
    total: () => total,
    armedCount: () => armed,
    close: () => file.close(),
  };
}

function gain(blocks: number, constants: Constants[]): Gain {
  const strings = new Set(constants.flatMap((each) => each.strings));
  return {
    blocks,
    numbers: [...new Set(constants.flatMap((each) => each.numbers))],
    strings: Array.from(strings, (text) => new Uint8Array(Buffer.from(text, 'latin1'))),
  };
}
