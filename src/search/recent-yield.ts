/** The blocks that slices have gained for their cost. Both fade with each slice. */
export class RecentYield {
  private blocks = 0;
  private cost = 0;

  constructor(private readonly fading: number) {}

  get rate(): number {
    return this.blocks / Math.max(1, this.cost);
  }

  add(blocks: number, cost: number): void {
    this.blocks = this.fading * this.blocks + blocks;
    this.cost = this.fading * this.cost + cost;
  }
}
