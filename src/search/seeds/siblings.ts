import type { Entry } from '../../program/entry.js';
import { splitName } from '../../target/entry-names.js';

/** Entries are siblings when they are of one class, with its constructor and static methods, or of one namespace. */
export const siblingGroupOf = ({ name, kind, owner }: Entry): string =>
  owner ?? (kind === 'class' ? name : (splitName(name).parent ?? ''));
