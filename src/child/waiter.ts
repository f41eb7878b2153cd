import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { Probe } from '../protocol/probe.js';

const IDLE_WAIT_MS = 300;

const turn = () => new Promise<void>((resolve) => setImmediate(resolve));

let gc: (() => void) | undefined;

export function collector(): () => void {
  if (gc) return gc;
  setFlagsFromString('--expose-gc');
  // Otherwise another thread frees the buffers, some time later.
  setFlagsFromString('--no-concurrent-array-buffer-sweeping');
  return (gc = runInNewContext('gc') as () => void);
}

/** The event loop's part in running programs. */
export class Waiter {
  /** The requests that the loop is waiting for. Without the probe they cannot be seen. */
  readonly pending: Uint32Array;
  private stalled = false;
  private wakeUp: (() => void) | undefined;

  constructor(private readonly probe: Probe | undefined) {
    this.pending = probe?.pendingWorkView() ?? new Uint32Array(1);
  }

  turn = turn;

  stall(): void {
    if (!this.stalled) this.probe?.stallPool((this.stalled = true));
  }

  private release(): void {
    if (this.stalled) this.probe?.stallPool((this.stalled = false));
  }

  /** From a turn of its own, where no dead value lingers on the stack. Finalizers take two more. */
  async collect(): Promise<void> {
    await turn();
    collector()();
    await turn();
    await turn();
    this.release();
  }

  /** Tells `until` to look again. */
  readonly wake = (): void => this.wakeUp?.();

  /**
   * Waits while requests are pending, and then up to `graceMs` for the addon's own threads and timers.
   * Work that never ends is for the watchdog to find.
   */
  async until(isDone: () => boolean, graceMs: number): Promise<boolean> {
    this.release();
    let idleSince: number | undefined;
    for (let round = 0; !isDone(); round++) {
      if (this.pending[0]! > 0) idleSince = undefined;
      else if (performance.now() - (idleSince ??= performance.now()) > graceMs && round > 1) return false;
      await (round < 3 ? turn() : this.nap());
    }
    return true;
  }

  /** Gives the work that loading has started a moment to end. False if some is still pending. */
  async untilIdle(): Promise<boolean> {
    const deadline = performance.now() + IDLE_WAIT_MS;
    while (this.pending[0]! > 0 && performance.now() < deadline) await this.nap();
    return this.pending[0] === 0;
  }

  private nap(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, 1);
      this.wakeUp = () => (clearTimeout(timer), resolve());
    });
  }
}
