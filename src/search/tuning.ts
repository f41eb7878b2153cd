// Every number that decides what runs next. Times are in milliseconds. Under `--calls` they are read off a clock of calls.
export const TUNING = {
  // What each source of jobs gets, in proportion, while it has work.
  slices: 36,
  loop: 42,
  usage: 30,
  checks: 12,
  teardown: 2,
  condition: 3,
  /** A job that only repeats earlier ones, and shows nothing, counts for so many times its cost. */
  fruitless: 4,
  /** After so many slices in a row with nothing new, those of an entry are such jobs. */
  drySlices: 4,

  /** Gain and cost fade by this with each job. */
  fading: 0.8,
  /** A new behaviour, and a new sort of crash, are worth so many blocks. */
  newsBlocks: 10,
  crashBlocks: 50,
  /** Blocks for each millisecond, below which gains count as equal. */
  idleRate: 0.005,

  // What an entry gets, beside an ordinary one.
  public: 1.5,
  /** A helper, a private entry or a read-only property. */
  minor: 0.5,
  /** One that lacks a receiver, never succeeds or runs no native code. */
  hopeless: 0.05,
  /** Those that reach the change of `--since`, together and beside all others. */
  change: 12,
  /** Those that a shard or `--only` leaves out, likewise. Any may prepare a state. */
  leftOut: 0.25,

  firstPrograms: 40,
  sliceMs: 12,
  laneMs: 4,
  jobMs: 150,
  lanes: 48,
  /** For this share of the search at most, the owners of a corpus go first. */
  replayShare: 0.5,
  /** The search waits this long for a call, and leaves the full time limit to triage. */
  patienceMs: 100,

  // The clock of `--calls`.
  callMs: 0.2,
  startMs: 6,
  /** A run of fewer calls spends them on variety: a step of the loop then costs more than another call. */
  variedCalls: 30_000,

  /** While the search goes on, triage gets at most this share of the time. */
  triageShare: 0.3,
  /** For isolating and shrinking one crash, unless time is ample. */
  crashMs: 1500,
  /** Is kept for the review of each finding. */
  reviewMs: 150,
} as const;
