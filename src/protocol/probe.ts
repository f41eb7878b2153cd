/** The functions of the native probe that the child's core uses. A detector declares its own beside it. */
export interface Probe {
  confine(policyJson: string, mayFork: boolean): void;
  finishConfinement(mayFork: boolean): void;
  forbidFork(): void;
  /** From now on, what the sandbox refuses the addon seems to succeed. Call it again after `watchCrashes`. */
  standInForRefusals(): void;

  mapJournal(descriptor: number, bytes: number): ArrayBuffer;
  ownJournal(owned: boolean): void;

  watchCrashes(): void;
  /** Ends the process with a crash record that holds these facts. */
  verdict(detector: string, facts: Record<string, string | number>): never;
  /** `_exit` */
  leave(status: number): never;

  quickenPanics(): void;
  /** Returns only in a child. */
  serveForks(descriptor: number): void;
  /** `resting`: after a job, to wait for another. */
  awaitTurn(resting: boolean): void;

  /** Takes the modules that were loaded since the last call for the target's, and gives their paths. */
  adoptModules(): string[];

  muteNatives(muted: boolean): void;
  /** How many functions the target has made through Node-API. */
  nativeCount(): number;
  /** How often they have been called. */
  nativeCalls(): number;
  lastNative(): string | undefined;

  /** Must come before the target loads. */
  hookNodeApi(): void;
  /** Records what the addon asks about `args`: by their position, or else wherever a wrapper passes them. */
  beginTrace(args: unknown[], positional: boolean, withCallers: boolean): void;
  endTrace(): void;

  /** The requests that the event loop is waiting for. */
  pendingWork(): number;
  /** The same count as its one element, which costs no call to read. */
  pendingWorkView(): Uint32Array;
  stallPool(stalled: boolean): void;
}
