// Shares time, and not turns, so that what is slow cannot starve what is quick. Nothing is ever dropped for good.
import { TUNING } from './tuning.js';

interface Account<Key = unknown> {
  key: Key;
  /** What it has had so far, over its weight at the time. The least goes next. */
  pass: number;
  /** The number of its last job. Of equals, the one that has waited longest goes next. */
  turn: number;
  prior: number;
  weight: number;
  gain: number;
  cost: number;
}

const byPass = (one: Account, other: Account) => one.pass - other.pass || one.turn - other.turn;
const rateOf = ({ gain, cost }: Account) => (cost > 0 ? gain / cost : 0);

/** Half of the time follows the priors alone, and half the priors times the recent gain for the cost. */
export class Shares<Key> {
  private readonly accounts = new Map<Key, Account<Key>>();
  /** The pass of what last went next. One that was closed meanwhile has no claim to that time. */
  private now = 0;
  private turns = 0;
  /** Over the accounts whose gain is known. */
  private readonly total = { prior: 0, rate: 0 };

  constructor(private readonly priorOf: (key: Key) => number) {}

  add(key: Key): void {
    const prior = this.priorOf(key);
    this.accounts.set(key, { key, pass: this.now, turn: 0, prior, weight: prior, gain: 0, cost: 0 });
  }

  next(isOpen: (key: Key) => boolean): Key | undefined {
    let best: Account<Key> | undefined;
    for (const account of this.accounts.values())
      if ((!best || byPass(account, best) < 0) && isOpen(account.key)) best = account;
    if (best) this.now = Math.max(this.now, best.pass);
    return best?.key;
  }

  /** The furthest behind first. */
  ranked(): Key[] {
    this.next(() => true);
    return [...this.accounts.values()].sort(byPass).map(({ key }) => key);
  }

  /** The open ones that are owed a part of the next `milliseconds`, each at least `leastMs` if it is ordinary. */
  due(isOpen: (key: Key) => boolean, milliseconds: number, leastMs: number): [Key, number][] {
    if (this.next(isOpen) === undefined) return [];
    const open = [...this.accounts.values()].filter(({ key }) => isOpen(key));
    // Much may have been learned of one that has waited for its first job.
    for (const account of open) if (account.cost === 0) account.weight = this.priorOf(account.key);
    const weight = open.reduce((sum, account) => sum + account.weight, 0);
    const reach = Math.max(leastMs, milliseconds / weight);
    const horizon = this.now + reach;
    return open
      .filter(({ pass }) => pass < this.now + reach / 2)
      .sort(byPass)
      .map(({ key, pass, weight }) => [
        key,
        Math.min(milliseconds, weight * (horizon - Math.max(pass, this.now))),
      ]);
  }

  /** Charges a job ahead, so that other executors turn to others meanwhile. Its result then takes the place of that. */
  begin(key: Key, expectedCost: number): (cost: number, gain?: number) => void {
    const account = this.accounts.get(key)!;
    account.turn = ++this.turns;
    const advance = expectedCost / account.weight;
    account.pass = Math.max(account.pass, this.now) + advance;
    return (cost, gain) => {
      this.weigh(account, this.priorOf(key), cost, gain);
      account.pass += cost / account.weight - advance;
    };
  }

  /** Forgives what it has had beyond the others. */
  hurry(key: Key): void {
    const account = this.accounts.get(key);
    if (account) account.pass = Math.min(account.pass, this.now);
  }

  /** Without a `gain`, which could not be compared, it keeps its prior. */
  private weigh(account: Account, prior: number, cost: number, gain: number | undefined): void {
    const { total } = this;
    const count = (sign: number) => {
      if (account.cost === 0) return;
      total.prior += sign * account.prior;
      total.rate += sign * account.prior * rateOf(account);
    };
    count(-1);
    account.prior = account.weight = prior;
    if (gain !== undefined) {
      account.gain = TUNING.fading * account.gain + gain;
      account.cost = TUNING.fading * account.cost + cost;
    }
    count(1);
    if (account.cost === 0) return;
    const relative =
      (rateOf(account) + TUNING.idleRate) / (Math.max(0, total.rate / total.prior) + TUNING.idleRate);
    account.weight = (prior * (1 + relative)) / 2;
  }
}
