/** Learns which features of a program go with a crash or a long wait, so that the search can get past them. */
export class Triggers {
  private readonly counts = new Map<string, { bad: number; good: number }>();
  private readonly all = { bad: 0, good: 0 };
  private readonly avoided = new Set<string>();

  get isEmpty(): boolean {
    return this.counts.size === 0;
  }

  /** `weight` above 1 is for an outcome too dear to wait for a second time. */
  noteBad(features: string[], weight = 1): void {
    this.all.bad += weight;
    for (const feature of features) this.countsOf(feature).bad += weight;
    if (features.some((feature) => this.avoided.has(feature))) return;
    // Only the likeliest is avoided: the others may just have stood by.
    const [likeliest] = features.toSorted((one, other) => this.rate(other) - this.rate(one));
    if (likeliest !== undefined && this.isTrigger(likeliest)) this.avoided.add(likeliest);
  }

  noteGood(features: string[], weight = 1): void {
    this.all.good += weight;
    for (const feature of features) {
      this.countsOf(feature).good += weight;
      if (!this.isTrigger(feature)) this.avoided.delete(feature);
    }
  }

  list(): string[] {
    return [...this.avoided];
  }

  private countsOf(feature: string): { bad: number; good: number } {
    const counts = this.counts.get(feature) ?? { bad: 0, good: 0 };
    // The least recently seen makes room.
    this.counts.delete(feature);
    this.counts.set(feature, counts);
    if (this.counts.size > 2000) this.counts.delete(this.counts.keys().next().value!);
    return counts;
  }

  private rate(feature: string): number {
    const { bad, good } = this.countsOf(feature);
    return bad / (bad + good + 1);
  }

  private isTrigger(feature: string): boolean {
    const rate = this.rate(feature);
    const usual = this.all.bad / (this.all.bad + this.all.good + 1);
    // A crash costs as much as hundreds of calls, so a trigger need not be a sure one.
    return rate > 0.55 || (this.countsOf(feature).bad >= 3 && rate > Math.max(0.12, 3 * usual));
  }
}
