/**
 * The keys of behaviour that say how a call answered its callback: one that the program waited for, or any other.
 * By Node's custom a callback's first argument is the error.
 */
export const ANSWER_KEYS = {
  awaited: { error: 1, result: 2 },
  other: { error: 3, result: 4 },
} as const;
