// Follows which entries come nearest to each changed function.
import type { BinaryCoverage, Visitor } from '../../target/coverage/binary-coverage.js';
import { callersIn } from '../../target/coverage/callers.js';
import { readFunctionSymbols } from '../../report/symbolize/symbols.js';
import { readElf } from '../../target/elf.js';
import type { NearFunction } from './likely-entries.js';
import type { Place } from './map-change.js';

/** A changed function, and the entries that have come nearest to its changed blocks. */
interface Goal {
  /** 0 is a changed block, 1 the function's entry, and 2 and more are its callers. */
  distance: number;
  visitors: Map<string, Visitor>;
}

const FARTHEST = 4;
/** A function that so many others call says little about the entry that reaches one of them. */
const MOST_CALLERS = 32;
/** Each is an order in the plan that children follow, which has room for about two million. */
const MOST_REARMINGS = 300_000;

export class Approach {
  private readonly goals: Goal[] = [];
  private readonly watched = new Map<BinaryCoverage, Map<number, [Goal, number][]>>();
  private rearmings = 0;

  /** `onChange` gets all the nearest entries, whenever they are others than before. */
  constructor(
    changed: Place[],
    private readonly onChange: (nearest: Visitor[]) => void,
  ) {
    for (const covered of new Set(changed.map((place) => place.covered))) {
      const addresses = changed.filter((place) => place.covered === covered).map(({ address }) => address);
      this.watch(covered, new Set(addresses));
    }
  }

  /** The changed functions and their callers, as far as they have names. */
  nearFunctions(): NearFunction[] {
    return [...this.watched].flatMap(([{ path }, watched]) =>
      readFunctionSymbols(path, readElf(path)?.sections ?? []).flatMap(({ name, address }) => {
        const distances = watched.get(address)?.map(([, distance]) => Math.max(1, distance));
        return distances ? { symbol: name, distance: Math.min(...distances) } : [];
      }),
    );
  }

  /** A breakpoint serves once, and the next entry may reach the same block. */
  rearm(): void {
    if (this.rearmings > MOST_REARMINGS) return;
    for (const [covered, blocks] of this.watched)
      for (const address of blocks.keys()) this.rearmings += Number(covered.armAgain(address));
  }

  private watch(covered: BinaryCoverage, changed: Set<number>): void {
    const watched = new Map<number, [Goal, number][]>();
    const add = (address: number, goal: Goal, distance: number) =>
      watched.set(address, [...(watched.get(address) ?? []), [goal, distance]]);
    const callers = callersIn(covered);
    const goals = new Map<number, Goal>();
    for (const address of changed) {
      const start = covered.binary.functions.around(address)!.start;
      if (!goals.has(start)) goals.set(start, { distance: Infinity, visitors: new Map() });
      add(address, goals.get(start)!, 0);
    }
    for (const [start, goal] of goals) {
      let level = [start];
      for (let distance = 1; distance <= FARTHEST && level.length <= MOST_CALLERS; distance++) {
        for (const address of level) add(address, goal, distance);
        level = [...new Set(level.flatMap((address) => [...(callers.get(address) ?? [])]))];
      }
      this.goals.push(goal);
    }
    this.watched.set(covered, watched);
    covered.onHit = (address, visitor) => {
      for (const [goal, distance] of watched.get(address) ?? [])
        if (visitor) this.note(goal, distance, visitor);
    };
  }

  private note(goal: Goal, distance: number, visitor: Visitor): void {
    const key = `${visitor.surface} ${visitor.name}`;
    if (distance > goal.distance || (distance === goal.distance && goal.visitors.has(key))) return;
    if (distance < goal.distance) goal.visitors.clear();
    goal.distance = distance;
    goal.visitors.set(key, visitor);
    this.onChange(this.goals.flatMap(({ visitors }) => [...visitors.values()]));
  }
}
