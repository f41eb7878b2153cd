import { constants } from 'node:os';

/** Under npx one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 250;

export interface Interrupts {
  /** Asks that the first signal abort this instead of ending the process. */
  graceful(): AbortSignal;
  /** 130 or 143, once a signal has come. */
  status(): number | undefined;
}

export function watchInterrupts(): Interrupts {
  let controller: AbortController | undefined;
  let first: { status: number; at: number } | undefined;
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.on(signal, () => {
      const status = 128 + constants.signals[signal];
      if (!controller || (first && performance.now() - first.at > ECHO_MS)) process.exit(status);
      first ??= { status, at: performance.now() };
      controller.abort();
    });
  }
  return {
    graceful: () => (controller ??= new AbortController()).signal,
    status: () => first?.status,
  };
}
