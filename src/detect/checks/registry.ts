import type { Program } from '../../program/program.js';
import type { ActiveChecks, Capabilities, Check } from './check.js';
import { cudaReach } from './cuda-reach/check.js';
import { cuda } from './cuda/check.js';
import { sanitizer } from './sanitizer/check.js';

import * as optional from './optional.js';

export const OPTIONAL_CHECKS = Object.values(optional).sort((one, other) => one.order - other.order);

/** The last three follow from how the target was built, so no option turns them off. */
export const CHECKS: Check[] = [...OPTIONAL_CHECKS, sanitizer, cuda, cudaReach];

export function chooseChecks(without: string[], host: Capabilities): ActiveChecks {
  const checks = CHECKS.filter((check) => !without.includes(check.name) && !check.unavailable(host));
  return { host, checks };
}

export const detectorNames = ({ checks, host }: ActiveChecks): string[] =>
  checks.flatMap((check) => check.listedAs?.(host) ?? check.name);

export const isFoundByTrial = (kind: string): boolean =>
  CHECKS.some(({ kinds }) => kinds[kind]?.isFoundByTrial);

export const variantsOf = (program: Program): Program[] =>
  CHECKS.flatMap((check) => check.variants?.(program) ?? []);
