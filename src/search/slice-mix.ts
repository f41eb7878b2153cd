// Shares an entry's time between the sorts of slice, by what each has lately gained.
import { canLeadDocuments, canLeadSeries } from '../generate/series.js';
import type { Seed, Series, Slice } from '../generate/slice.js';

const SERIES_LENGTH = 128;
/** Each crash makes later series so many times more careful, and each slice without one a little less. */
const CARE = { afterCrash: 4, afterSurvival: 1.1, most: 1024 };
/** Under `--calls` a cheap call costs as much as a dear one, and a series has little to offer. */
const COUNTED_SERIES_WEIGHT = 0.2;

class Account {
  /** What it has had so far, over its weight at the time. */
  pass = 0;
  private withoutGain = 0;

  constructor(
    readonly sort: Omit<Series, 'boldness'> | undefined,
    /** While it gains, and once it has stopped. */
    private readonly weight: { most: number; least: number },
  ) {}

  charge(cost: number, isNews: boolean): void {
    this.withoutGain = isNews ? 0 : this.withoutGain + 1;
    this.pass += cost / Math.max(this.weight.least, this.weight.most / (1 + this.withoutGain));
  }
}

export class SliceMix {
  private readonly ordinary = new Account(undefined, { most: 4, least: 1 });
  private readonly accounts = [
    new Account({ length: SERIES_LENGTH, ofDocuments: false }, { most: 2, least: 1 }),
    // A parser may be spent by one document, or may be dear to make. Which it is shows in what each sort gains.
    new Account({ length: 1, ofDocuments: true }, { most: 6, least: 0.25 }),
    new Account({ length: SERIES_LENGTH, ofDocuments: true }, { most: 6, least: 0.25 }),
  ];
  private care = 1;

  /** The next slice's `series`, which would start from `seeds`. Undefined for an ordinary slice. */
  next(seeds: Seed[], withDocuments: boolean): Series | undefined {
    const mayRepeat = seeds.some(canLeadSeries);
    const mayParse = withDocuments && seeds.some(canLeadDocuments);
    let best = this.ordinary;
    for (const account of this.accounts) {
      // A time without the choice earns no claim to later turns.
      if (!(account.sort?.ofDocuments ? mayParse : mayRepeat))
        account.pass = Math.max(account.pass, this.ordinary.pass);
      if (account.pass < best.pass) best = account;
    }
    return best.sort && { ...best.sort, boldness: 1 / this.care };
  }

  charge(
    { series, milliseconds }: Pick<Slice, 'series' | 'milliseconds'>,
    cost: number,
    isNews: boolean,
    hasCrashed: boolean,
  ): void {
    const account = this.accounts.find(
      ({ sort }) => sort?.length === series?.length && sort?.ofDocuments === series?.ofDocuments,
    );
    if (!account) return this.ordinary.charge(cost, isNews);
    const isIdleRepetition = milliseconds === undefined && !series?.ofDocuments;
    account.charge(isIdleRepetition ? cost / COUNTED_SERIES_WEIGHT : cost, isNews);
    const care = hasCrashed ? this.care * CARE.afterCrash : this.care / CARE.afterSurvival;
    this.care = Math.min(CARE.most, Math.max(1, care));
  }
}
