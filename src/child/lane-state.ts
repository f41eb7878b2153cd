// How a lane of the step loop spends its time among its templates.
import { hasDocument } from '../mutate/documents.js';
import type { Burst } from '../mutate/burst.js';
import type { Lane, Turn } from '../mutate/loop.js';
import type { Random } from '../mutate/random.js';
import type { Seed } from '../mutate/slice.js';
import type { Scope } from './build.js';
import type { BurstRunner } from './burst.js';
import type { Observer } from './observer.js';
import { keyOf, MAKING_SHARE, type SharedObjects } from './shared-objects.js';

/** A new template gets so many turns ahead of the others. */
const FIRST_TURNS = 2;
/** While all are refused, the latest has most likely got furthest. Each earlier one is so much less likely. */
const EARLIER_REFUSAL = 0.5;

/** A burst that later turns can go on with, and so need no leading step. */
export interface OpenBurst {
  burst: Burst;
  steps: BurstRunner;
  leader: Turn;
  scope: Scope;
}

export interface Template {
  seed: Seed;
  number: number;
  /** What its objects are known by. Empty if it has none. */
  key: string;
  weight: number;
  turns: number;
  spentMs: number;
  open?: OpenBurst;
}

const passOf = ({ spentMs, weight }: Template) => spentMs / weight;

export class LaneState {
  spentMs = 0;
  /** The part of that in which it made objects for all lanes. */
  makingMs = 0;
  turns = 0;
  isStuck = true;
  /** A leading step that its next turn makes again, on new objects. */
  retry: { template: Template; draw: number } | undefined;
  private templates: Template[] = [];
  private count = 0;
  private last: Template | undefined;
  private readonly waysMs = { alone: 0, shared: 0, resumed: 0 };

  constructor(
    readonly lane: Lane,
    readonly number: number,
    readonly observer: Observer,
  ) {
    for (const seed of lane.seeds) this.add(seed);
  }

  add(seed: Seed): void {
    const isLearned = this.count >= this.lane.seeds.length;
    // The refusals on the way to a first success have done their part.
    if (seed.accepted && this.isStuck && isLearned) this.templates = [];
    this.isStuck &&= !seed.accepted;
    const turns = isLearned ? 0 : FIRST_TURNS;
    this.templates.push({
      seed,
      number: this.count++,
      key: keyOf(seed.steps),
      weight: seed.weight,
      turns,
      spentMs: 0,
    });
  }

  /** Of two, the one that has had less time. While making objects takes too much of that, it keeps to those that are there. */
  choose(random: Random, objects: SharedObjects<unknown>): Template {
    const { templates, last } = this;
    let at = templates.length - 1;
    while (this.isStuck && at > 0 && random.chance(EARLIER_REFUSAL)) at--;
    const latest = templates[at]!;
    const isOwed = this.isStuck || latest.turns < FIRST_TURNS;
    const [one, other] = [random.weighted(templates) ?? latest, random.weighted(templates) ?? latest];
    const chosen = isOwed ? latest : passOf(one) <= passOf(other) ? one : other;
    const isThere = ({ key }: Template) => key === '' || objects.get(key) !== undefined;
    const isInDebt = this.makingMs > MAKING_SHARE * this.spentMs;
    return (this.last = isInDebt && last && !isThere(chosen) && isThere(last) ? last : chosen);
  }

  /** A parser may be spent by one document, or may be dear to make. So each way gets half of the time. */
  goesAlone({ key, seed }: Template): boolean {
    return key !== '' && 2 * this.waysMs.alone < this.spentMs && hasDocument(seed.call);
  }

  /** A leading step varies more than a burst does, and costs as much as one. So these too get half each. */
  get mayResume(): boolean {
    return this.waysMs.resumed < this.waysMs.shared;
  }

  charge(template: Template, milliseconds: number, way: keyof LaneState['waysMs']): void {
    template.turns++;
    template.spentMs += milliseconds;
    this.turns++;
    this.spentMs += milliseconds;
    this.waysMs[way] += milliseconds;
  }
}
