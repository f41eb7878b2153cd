import type { Random } from '../../src/mutate/random.js';

/** A place in a pattern where a mistake can be planted. */
export interface Slip {
  kind: string;
  /** The statements that belong here. */
  sound: string;
  /** The statements that take their place. None by default. */
  wrong?: string;
  /** A C condition that holds just before `wrong` does harm. Always, by default. */
  when?: string;
  /** If all such places of a part have the mistake, it lacks the check altogether, and one patch adds that. */
  isOneIfEverywhere?: boolean;
}

export interface Tools {
  random: Random;
  /** Starts each name of this part, in C and in JavaScript. */
  name: string;
  /** Gives the text that stands for the place. */
  slip(slip: Slip): string;
  /** The words before a function that several entries share, which may or may not be inlined. */
  helper: string;
}

export interface Part {
  code: string;
  /** The functions to export, without the part's name. */
  exports: string[];
  /** Types for `fields`. */
  types?: string;
  /** Its members of `State`, of which each environment has one. */
  fields?: string;
  /** Releases what those members of `state` hold. */
  cleanup?: string;
  /** Runs when the addon loads. */
  setup?: string;
}

/** Makes one variation of a sound piece of an addon. */
export type Pattern = (tools: Tools) => Part;

/** A check whose absence is the mistake. */
export const refusal = (kind: string, when: string, message: string): Slip => ({
  kind,
  when,
  sound: `if (${when}) return fail(env, "${message}");`,
});

/** Opens an entry that takes one whole number. */
export const takesNumber = (variable: string) => `ARGUMENTS(1);
  uint32_t ${variable};
  if (!get_uint(env, argv[0], &${variable})) return NULL;`;

/** Opens an entry that takes one short string. */
export const takesText = (variable: string) => `ARGUMENTS(1);
  char ${variable}[48];
  if (!get_text(env, argv[0], ${variable}, sizeof ${variable})) return NULL;`;
