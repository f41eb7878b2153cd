// A fault on the GPU spends its child, and the next needs a tenth of a second for its context.
// Fork servers that take turns have more children ready.
import type { LaunchSpec } from './executor-config.js';

export class CardSpecs {
  private readonly specs = new Map<LaunchSpec, LaunchSpec[]>();

  constructor(private readonly servers: number) {}

  /** The server whose turn it is comes first. */
  all(spec: LaunchSpec): LaunchSpec[] {
    if (!this.specs.has(spec))
      this.specs.set(
        spec,
        Array.from({ length: this.servers }, () => ({ ...spec, isOnCard: true })),
      );
    return this.specs.get(spec)!;
  }

  /** The current server has lost its child. */
  passOn(spec: LaunchSpec): void {
    const specs = this.specs.get(spec) ?? [];
    specs.push(...specs.splice(0, 1));
  }
}
