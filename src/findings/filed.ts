import type { Evidence, Finding } from '../report/report.js';

export interface Filed {
  finding: Finding;
  evidence: Evidence;
  site: string;
  /** The fault's own, where its group may be that of a habit. */
  cause: string;
}

/** A fault as it shows on tonight's binary. */
export type Hit = Pick<Finding, 'id' | 'function' | 'nativeFunction' | 'kind' | 'group'> & {
  reach?: Finding['reach'];
  site?: string;
  cause?: string;
};

export const hitOf = ({ finding, site, cause }: Filed): Hit => ({ ...finding, site, cause });
