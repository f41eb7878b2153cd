import type { Handle, Recipe, Seed } from '../../mutate/slice.js';
import type { Step } from '../../program/program.js';
import type { Signature, Slot } from '../../program/shape.js';

export interface KnownEntry {
  name: string;
  isClass: boolean;
  isNative: boolean;
  /** The package's declarations or docs offer it to its users. */
  isOffered: boolean;
  /** The binary's function behind it, where there is just one. Otherwise its own name. */
  native: string;
  declared: Signature[];
  /** What it was seen to take, which may be nonsense that it failed to refuse. */
  learned: Slot[];
  /** What the binary asked Node-API for. */
  asked: Slot[];
  /** Its accepted calls, the smallest first. */
  seeds: Seed[];
  /** The types of the objects that it is a member of. */
  receivers: string[];
  /** The type of handle that belongs at this position, if `type` seems not to. */
  typeInPlaceOf(position: number, type: string): string | undefined;
}

/** What the search has learned of one surface. */
export interface Knowledge {
  entry(name: string): KnownEntry | undefined;
  /** The other members of the entry's class. */
  siblingsOf(name: string): KnownEntry[];
  handlesOf(steps: Step[]): Handle[];
  handleTypes(): string[];
  /** For each entry that has one, an accepted call that takes an object of this type and no other result. */
  callsOn(type: string): Seed[];
  /** The plainest first. */
  recipesOf(type: string): Recipe[];
  /** Those that also open the object, or ready it in another way. */
  readyRecipesOf(type: string): Recipe[];
}

/** For the experiments that triage makes before the search has learned enough. */
export const NO_KNOWLEDGE: Knowledge = {
  entry: () => undefined,
  siblingsOf: () => [],
  handlesOf: () => [],
  handleTypes: () => [],
  callsOn: () => [],
  recipesOf: () => [],
  readyRecipesOf: () => [],
};
