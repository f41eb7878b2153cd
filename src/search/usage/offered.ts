// Which entries a package offers to its users, going by its declarations and its docs.
import { textOrNothing } from '../../support/files.js';
import { isPrivate, MODULE, splitName } from '../../target/entry-names.js';
import type { Entry } from '../../program/entry.js';
import type { Target } from '../../target/target.js';
import { findUsageFiles } from './find-files.js';
import { labelledNames } from './labels.js';

export interface Offering {
  entry: Entry;
  isDeclared: boolean;
}

/** Docs that describe fewer entries one by one, and name a smaller share, only give a taste of the API. */
const LEAST_OF_A_REFERENCE = { labelled: 3, share: 1 / 3 };

/** The names that docs describe, those that docs and examples call or construct, and the properties that they read. */
function namesInDocs({ kind, path }: Target): Record<'labelled' | 'called' | 'read', Set<string>> {
  const { docs = [], examples = [] } = kind === 'package' ? findUsageFiles(path) : {};
  const pages = docs.map(textOrNothing);
  const text = [...pages, ...examples.map(textOrNothing)].join('\n');
  const namesAt = (pattern: RegExp) => new Set(Array.from(text.matchAll(pattern), ([, name]) => name!));
  return {
    labelled: new Set(pages.flatMap(labelledNames)),
    called: namesAt(/(?<![\w$])([\w$]+)[(`]/g),
    read: namesAt(/[.#`]([\w$]+)/g),
  };
}

/** Where neither declarations nor docs set out the `exported` entries, all is offered that is not private by name. */
export function offerFinder(target: Target, exported: Offering[]): (offering: Offering) => boolean {
  const { labelled, called, read } = namesInDocs(target);
  const isLabelled = ({ entry }: Offering) => labelled.has(splitName(entry.name).key);
  const isMentioned = (offering: Offering) =>
    offering.isDeclared ||
    isLabelled(offering) ||
    (offering.entry.kind === 'accessor' ? read : called).has(splitName(offering.entry.name).key);
  const open = exported.filter(({ entry }) => !isPrivate(entry.name));
  const isSetOut =
    open.some(({ isDeclared }) => isDeclared) ||
    open.filter(isLabelled).length >= LEAST_OF_A_REFERENCE.labelled ||
    open.filter(isMentioned).length > LEAST_OF_A_REFERENCE.share * open.length;
  return (offering) =>
    !isPrivate(offering.entry.name) && (!isSetOut || offering.entry.name === MODULE || isMentioned(offering));
}
