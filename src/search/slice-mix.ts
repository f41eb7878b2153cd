// Shares an entry's time between the sorts of slice, by what each has lately gained.
import { canLeadDocuments, canLeadSeries } from '../mutate/series.js';
import type { Seed, Series, Slice } from '../mutate/slice.js';
import { RecentYield } from './recent-yield.js';

/** The objects of a series serve at most so many programs, and so many calls with those of their bursts. */
const SERIES = { programs: 128, calls: 1024 };
/** A burst should take about `milliseconds`, so that slow calls leave time for other programs. */
const BURST = { first: 31, most: 511, milliseconds: { calls: 1.5, documents: 6, onCard: 6 }, counted: 63 };
/** Each crash makes later series so many times more careful, and each slice without one a little less. */
const CARE = { afterCrash: 4, afterSurvival: 1.1, most: 1024 };
/** Under `--calls` a cheap call costs as much as a dear one, so only a long slice has bursts. */
const COUNTED = { seriesWeight: 0.1, burstWeight: 16, longSlice: 2048 };

/** What a crash costs beyond its slice: a new child, and the code that the old one had compiled. */
const KNOWN_CRASH_MS = 30;
/** An ordinary slice leaves a GPU idle for half of its time, so one that shows nothing counts for more. */
const IDLE_CARD_FACTOR = 12;
const SLICES_AFTER_CRASH = 3;
const FADING = 0.8;

export interface SliceYield {
  cost: number;
  calls: number;
  blocks: number;
  isNews: boolean;
  hasCrashed: boolean;
}

class Account {
  /** What it has had so far, over its weight at the time. */
  pass = 0;
  burst = BURST.first;
  sinceCrash = Infinity;
  private withoutGain = 0;
  private hasGained = false;
  private slices = 0;
  private readonly lately = new RecentYield(FADING);

  constructor(
    readonly sort: { keepsObjects: boolean; ofDocuments: boolean } | undefined,
    /** While it gains, once it has stopped, and if it has never gained. */
    private readonly weight: { most: number; least: number; barren: number },
  ) {}

  get yield(): number {
    return this.lately.rate;
  }

  charge(cost: number, { blocks, isNews, hasCrashed }: SliceYield): void {
    // Any call reaches new code at first, which says nothing of what more calls would.
    const firstSlices = this.sort?.ofDocuments ? 0 : this.sort ? 1 : 2;
    this.lately.add(this.slices++ < firstSlices ? 0 : blocks, cost);
    const { most, least, barren } = this.weight;
    this.sinceCrash = hasCrashed ? 0 : this.sinceCrash + 1;
    this.withoutGain = isNews ? 0 : this.withoutGain + 1;
    this.hasGained ||= isNews;
    this.pass += cost / Math.max(this.hasGained ? least : barren, most / (1 + this.withoutGain));
  }

  fitBurst(callMs: number, isOnCard: boolean): void {
    const wanted =
      BURST.milliseconds[isOnCard ? 'onCard' : this.sort?.ofDocuments ? 'documents' : 'calls'] / callMs;
    this.burst = Math.floor(Math.min(BURST.most, 8 * (this.burst + 1), wanted));
  }
}

export class SliceMix {
  private readonly ordinary = new Account(undefined, { most: 4, least: 1, barren: 1 });
  private readonly accounts = [
    new Account({ keepsObjects: true, ofDocuments: false }, { most: 3, least: 2, barren: 2 }),
    // A parser may be spent by one document, or may be dear to make. Which it is shows in what each sort gains.
    ...[false, true].map(
      (keepsObjects) => new Account({ keepsObjects, ofDocuments: true }, { most: 8, least: 2, barren: 0.25 }),
    ),
  ];
  private care = 1;
  private isOnCard = false;

  /** Blocks for each unit of cost, in the sort of slice that has lately gained most. */
  get bestYield(): number {
    return this.accounts.reduce((best, account) => Math.max(best, account.yield), this.ordinary.yield);
  }

  /**
   * The next slice's `series`, which would start from `seeds`. Undefined for an ordinary slice.
   * With `forYield` it is of the sort that has lately gained most, whichever is due.
   */
  next(
    seeds: Seed[],
    { count, milliseconds }: Pick<Slice, 'count' | 'milliseconds'>,
    allows: { documents: boolean; bursts: boolean; isOnCard?: boolean },
    forYield = false,
  ): Series | undefined {
    const mayRepeat = seeds.some(canLeadSeries);
    const mayParse = allows.documents && seeds.some(canLeadDocuments);
    const hasObjects = seeds.some(({ steps }) => steps.length > 0);
    this.isOnCard = allows.isOnCard ?? false;
    let best = this.ordinary;
    for (const account of this.accounts) {
      const { ofDocuments, keepsObjects } = account.sort!;
      const isOpen = ofDocuments ? mayParse && (hasObjects || !keepsObjects) : mayRepeat;
      if (isOpen && (forYield ? account.yield > best.yield : account.pass < best.pass)) best = account;
      // A time without the choice earns a claim to one turn, and no more.
      if (!isOpen) account.pass = Math.max(account.pass, this.ordinary.pass - 1);
    }
    if (!best.sort) return undefined;
    const counted = count > COUNTED.longSlice ? BURST.counted : 0;
    const burst = !allows.bursts ? 0 : milliseconds === undefined ? counted : best.burst;
    const length = Math.min(SERIES.programs, Math.floor(SERIES.calls / (1 + burst)));
    const { keepsObjects, ofDocuments } = best.sort;
    return { length: keepsObjects ? length : 1, ofDocuments, burst, boldness: 1 / this.care };
  }

  charge({ series, milliseconds }: Pick<Slice, 'series' | 'milliseconds'>, result: SliceYield): void {
    const { calls, isNews, hasCrashed } = result;
    const cost = result.cost + (hasCrashed && !isNews && milliseconds !== undefined ? KNOWN_CRASH_MS : 0);
    const account = this.accountOf(series);
    const isDear = this.isOnCard && !isNews && !hasCrashed;
    if (!series) return account.charge(isDear ? cost * IDLE_CARD_FACTOR : cost, result);
    const countedWeight =
      series.burst > 0 ? COUNTED.burstWeight : series.ofDocuments ? 1 : COUNTED.seriesWeight;
    account.charge(milliseconds === undefined ? cost / countedWeight : cost, result);
    if (milliseconds !== undefined && !hasCrashed) account.fitBurst(cost / Math.max(1, calls), this.isOnCard);
    const care = hasCrashed ? this.care * CARE.afterCrash : this.care / CARE.afterSurvival;
    this.care = Math.min(CARE.most, Math.max(1, care));
  }

  /** Slices of this sort have crashed lately. */
  isLikelyToCrash(series: Series | undefined): boolean {
    return this.accountOf(series).sinceCrash < SLICES_AFTER_CRASH;
  }

  private accountOf(series: Series | undefined): Account {
    const isOfSeries = ({ sort }: Account) =>
      series && sort?.keepsObjects === series.length > 1 && sort.ofDocuments === series.ofDocuments;
    return this.accounts.find(isOfSeries) ?? this.ordinary;
  }
}
