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
}
