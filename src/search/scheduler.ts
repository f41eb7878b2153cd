// Gives time to the entries that still make progress. Each gets a first, short turn before any gets a second.
import { isPrivate } from '../target/entry-names.js';
import type { Arena } from './surface-state.js';
import type { Subject } from './entry-state.js';

export interface Turn {
  arena: Arena;
  subject: Subject;
  /** What it has had so far, over its weight at the time. The least goes next. */
  pass: number;
  running: number;
}

/** A helper that has shown nothing new for so many slices has given what it has. */
const HELPER_PATIENCE = 4;

export class Scheduler {
  private readonly turns: Turn[] = [];
  private readonly unswept: Turn[] = [];
  private readonly typeCounts = new Map<Arena, number>();
  /** The pass of the turn that was last given. */
  private now = 0;
  private fuzzedCount = 0;
  private hasHelpers = false;

  /** Makers come before members, so that these have receivers by then. */
  add(arena: Arena, subjects: Subject[]): void {
    const turns = subjects
      .filter(({ selection }) => selection.role !== 'never')
      .map((subject) => ({ arena, subject, pass: this.now, running: 0 }));
    const isMember = ({ subject }: Turn) => Number(subject.entry.owner !== undefined);
    this.turns.push(...turns);
    this.fuzzedCount += turns.filter(({ subject }) => subject.isFuzzed).length;
    this.hasHelpers ||= turns.some(({ subject }) => !subject.isFuzzed);
    this.unswept.push(...turns.filter(({ subject }) => subject.isFuzzed));
    this.unswept.sort((one, other) => isMember(one) - isMember(other));
  }

  get isSweeping(): boolean {
    return this.unswept.length > 0;
  }

  /** How many entries the budget is for. */
  get size(): number {
    return Math.max(1, this.fuzzedCount);
  }

  next(): Turn | undefined {
    const turn = this.unswept.shift() ?? this.leastServed();
    if (turn) turn.running++;
    return turn;
  }

  charge(turn: Turn, cost: number, isNews: boolean): void {
    const { arena, subject } = turn;
    turn.running--;
    subject.slices++;
    subject.barren = isNews ? 0 : subject.barren + 1;
    turn.pass = Math.max(turn.pass, this.now) + cost / weightOf(turn);
    if (arena.objects.typeCount === this.typeCounts.get(arena)) return;
    this.typeCounts.set(arena, arena.objects.typeCount);
    // A new kind of object may be just what a stuck entry needs.
    for (const other of this.turns) {
      if (other.arena !== arena || other.subject.accepted > 0) continue;
      const mayBeFreed =
        other.subject.entry.owner === undefined || arena.receiversOf(other.subject).length > 0;
      if (!mayBeFreed) continue;
      other.pass = Math.min(other.pass, this.now);
      other.subject.barren = Math.min(other.subject.barren, 1);
    }
  }

  private leastServed(): Turn | undefined {
    const needy = new Set<Arena>();
    const open = new Set<Arena>();
    for (const { arena, subject } of this.hasHelpers ? this.turns : []) {
      if (subject.isFuzzed) open.add(arena);
      if (subject.isFuzzed && !needy.has(arena) && needsHelp(subject)) needy.add(arena);
    }
    let best: Turn | undefined;
    let bestRank = Infinity;
    for (const turn of this.turns) {
      const { arena, subject } = turn;
      // The entry that was named may be a member of something that a helper has yet to return.
      const isOfUse =
        subject.isFuzzed || (subject.barren < HELPER_PATIENCE && (needy.has(arena) || open.size === 0));
      const rank = turn.pass + turn.running * RUNNING_PENALTY;
      if (isOfUse && rank < bestRank) [best, bestRank] = [turn, rank];
    }
    if (best) this.now = Math.max(this.now, best.pass);
    return best;
  }
}

/** Two lanes on one entry find the same things, so that is for when there is nothing else. */
const RUNNING_PENALTY = 1e9;

function needsHelp({ entry, accepted, slices, signature }: Subject): boolean {
  const takesHandle = signature.params.some(({ shapes }) =>
    shapes.some(({ type }) => type === 'handle' || type === 'object'),
  );
  return entry.owner !== undefined || takesHandle || (accepted === 0 && slices > 2);
}

function weightOf({ arena, subject }: Turn): number {
  if (subject.entry.owner !== undefined && arena.receiversOf(subject).length === 0)
    return subject.slices < 3 ? 0.5 : 0.05;
  const progress = Math.max(0.1, 3 / (1 + subject.barren));
  const isPlain = subject.entry.accessor?.set === false;
  return (
    progress *
    (subject.isFuzzed ? 1 : 0.5) *
    (arena.surface === 'native' ? 1 : isPrivate(subject.entry.name) ? 0.6 : 1.5) *
    (isPlain ? 0.4 : 1)
  );
}
