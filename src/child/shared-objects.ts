// The objects that the lanes of a loop share. Templates that make theirs by the same calls use the same ones.
import type { Turn } from '../mutate/loop.js';
import type { Step } from '../program/program.js';
import type { Scope } from './build.js';

/** Objects are renewed once making them is no more than this share of their time. */
export const MAKING_SHARE = 1 / 8;
/** They serve enough turns for calls to meet what others have done, and no more steps than a script can hold. */
const LIFE = { leastTurns: 32, mostSteps: 4096 };

/** The arguments do not count: whichever template next renews the objects gives its own. */
export const keyOf = (steps: Step[]): string =>
  steps
    .map((step) => (step.op === 'call' ? `${step.id} ${step.entry} ${step.wait}` : JSON.stringify(step)))
    .join();

export interface Objects<User> {
  key: string;
  /** The turn that made them, and its number. */
  turn: Turn;
  number: number;
  scope: Scope;
  makingMs: number;
  usedMs: number;
  turns: number;
  steps: number;
  lastUser?: User;
}

export class SharedObjects<User> {
  private readonly byKey = new Map<string, Objects<User>>();

  get(key: string): Objects<User> | undefined {
    return this.byKey.get(key);
  }

  add(key: string, turn: Turn, scope: Scope, makingMs: number): Objects<User> {
    const objects = { key, turn, number: turn.objects, scope, makingMs, usedMs: 0, turns: 0, steps: 0 };
    this.byKey.set(key, objects);
    return objects;
  }

  /** Counts a turn, after which they may be let go. */
  use(objects: Objects<User>, user: User, steps: number, milliseconds: number, isLast: boolean): void {
    objects.lastUser = user;
    objects.usedMs += milliseconds;
    objects.steps += steps;
    const hasPaid = ++objects.turns >= LIFE.leastTurns && objects.makingMs <= MAKING_SHARE * objects.usedMs;
    if (isLast || hasPaid || objects.steps >= LIFE.mostSteps) this.byKey.delete(objects.key);
  }

  clear(): void {
    this.byKey.clear();
  }
}
