import type { ModuleSet } from '../program/program.js';
import type { Evidence, Finding } from '../report/report.js';
import type { Fault } from '../triage/verdict.js';

export interface Filed {
  finding: Finding;
  evidence: Evidence;
  site: string;
  /** As in its `Diagnosis`. */
  cause: string;
  firstReleaseGroup: string;
  /** As triage confirmed it, for a review. */
  fault: Fault;
  moduleSet: ModuleSet;
  isReviewed: boolean;
}

/** A fault as it shows on tonight's binary. */
export type Hit = Pick<Finding, 'id' | 'function' | 'metIn' | 'nativeFunction' | 'kind' | 'group'> &
  Partial<Pick<Finding, 'reach'> & Pick<Filed, 'site' | 'cause' | 'firstReleaseGroup'>>;

export const hitOf = ({ finding, site, cause, firstReleaseGroup }: Filed): Hit => ({
  ...finding,
  site,
  cause,
  firstReleaseGroup,
});
