import { statSync } from 'node:fs';
import { UsageError } from '../support/usage-error.js';

function stampOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false, bigint: true });
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeNs}`;
}

/** Children load the binaries anew all the time, so a run that outlives its build would mix two. */
export class BinaryWatch {
  private readonly stamps = new Map<string, string | undefined>();

  add(paths: string[]): void {
    for (const path of paths) if (!this.stamps.has(path)) this.stamps.set(path, stampOf(path));
  }

  /** Throws if one was rebuilt, replaced or deleted since it was added. */
  check(): void {
    const [changed] = [...this.stamps].find(([path, stamp]) => stampOf(path) !== stamp) ?? [];
    if (changed !== undefined)
      throw new UsageError(
        `The binary changed during the run: ${changed}. Let the build finish first, or fuzz a copy.`,
      );
  }
}
