import { OPTIONAL_CHECKS } from '../detect/checks/registry.js';

/** Ways in which the search learns. Unlike a check, none of them finds a fault by itself. */
export const SEARCH_TECHNIQUES = ['signatures', 'coverage', 'usage', 'formats'] as const;

/** What correct programs are run under. Each has a stage of its own. */
export const CONDITIONS = ['workers', 'overlap', 'collection', 'size'] as const;

export type SearchTechnique = (typeof SEARCH_TECHNIQUES | typeof CONDITIONS)[number];

export type Technique = SearchTechnique | (typeof OPTIONAL_CHECKS)[number]['name'];

/** What `--without` can turn off. */
export const TECHNIQUES: Technique[] = [
  ...SEARCH_TECHNIQUES,
  ...CONDITIONS,
  ...OPTIONAL_CHECKS.map(({ name }) => name),
];
