/** The search counts as growing if this last part of it found at least this share of its blocks, and this many. */
const GROWTH = { lastPart: 0.25, share: 0.05, blocks: 10 };

/** The blocks that the search has reached, over its time. */
export class BlockTimeline {
  readonly points: { seconds: number; blocks: number }[] = [];
  blocks = 0;

  add(blocks: number, searchSeconds: number): void {
    if (blocks === 0) return;
    const { points } = this;
    const seconds = Math.round(searchSeconds * 100) / 100;
    // Points grow rarer with time, which keeps them few however long the run.
    if (points.length > 1 && seconds < points.at(-2)!.seconds * 1.05 + 0.02) points.pop();
    points.push({ seconds, blocks: (this.blocks += blocks) });
  }

  /** A few late blocks come in any run, so only a pace that would add a fifth in as long again counts. */
  isGrowing(searchSeconds: number): boolean {
    const before = this.points.findLast(({ seconds }) => seconds <= searchSeconds * (1 - GROWTH.lastPart));
    return this.blocks - (before?.blocks ?? 0) >= Math.max(GROWTH.blocks, GROWTH.share * this.blocks);
  }
}
