// Which entries a package offers to its users, going by its declarations and its docs.
import { readText } from '../support/files.js';
import { isPrivate, MODULE, splitName } from '../target/entry-names.js';
import type { Entry } from '../program/entry.js';
import type { Target } from '../target/target.js';
import { findUsageFiles } from './find-files.js';

export interface Offering {
  entry: Entry;
  isDeclared: boolean;
}

/** The names that docs and examples call or construct, and the properties that they read. */
function namesInDocs({ kind, path }: Target): { called: Set<string>; read: Set<string> } {
  const { docs = [], examples = [] } = kind === 'package' ? findUsageFiles(path) : {};
  const text = [...docs, ...examples].map(readText).join('\n');
  const namesAt = (pattern: RegExp) => new Set(Array.from(text.matchAll(pattern), ([, name]) => name!));
  return { called: namesAt(/(?<![\w$])([\w$]+)[(`]/g), read: namesAt(/[.#`]([\w$]+)/g) };
}

/** Where neither declarations nor docs speak of any of `all`, everything is offered that is not private by name. */
export function offerFinder(target: Target, all: Offering[]): (offering: Offering) => boolean {
  const { called, read } = namesInDocs(target);
  const isMentioned = ({ entry, isDeclared }: Offering) =>
    isDeclared || (entry.kind === 'accessor' ? read : called).has(splitName(entry.name).key);
  const saysNothing = !all.some(isMentioned);
  return (offering) =>
    !isPrivate(offering.entry.name) &&
    (saysNothing || offering.entry.name === MODULE || isMentioned(offering));
}
