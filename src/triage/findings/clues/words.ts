import type { RawFrame } from '../../../protocol/exit-info.js';
import type { Facts } from '../facts.js';

/** Each key and place is a list of words, and says nothing if one of them is not known. */
export type Words = (string | undefined)[];

/** A finding's `Clues`, before they are hashed. */
export interface Worded {
  keys: Words[];
  places?: Words[];
  via?: string;
}

export const stackOf = ({ outcome }: Facts, title?: string): RawFrame[] =>
  (title ? outcome.exit.record?.stacks?.[title] : outcome.exit.record?.frames) ?? [];
