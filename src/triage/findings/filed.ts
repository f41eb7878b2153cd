import { isThroughUnsetPointer } from '../../detect/crash/recognisers/signals.js';
import type { Symptom } from '../../detect/crash/same-fault.js';
import type { ModuleSet } from '../../program/program.js';
import { lastingSymptomOf } from '../../report/lasting-symptom.js';
import type { Evidence, Finding } from '../../report/report.js';
import type { Fault } from '../verdict.js';

export interface Filed {
  finding: Finding;
  evidence: Evidence;
  /** As triage confirmed it. A review changes how a finding is told, and never what it is known by. */
  fault: Fault;
  moduleSet: ModuleSet;
  isReviewed: boolean;
}

/** A fault as it shows on tonight's binary. */
export interface Hit extends Pick<Finding, 'id' | 'function' | 'nativeFunction' | 'reach' | 'clues'> {
  symptom: Symptom;
  script: string;
}

export const hitOf = ({ finding, fault, evidence }: Filed): Hit => ({
  ...finding,
  script: evidence.excerpt,
  symptom: {
    ...fault.outcome.diagnosis,
    ...lastingSymptomOf(finding),
    entry: fault.entry,
    isUnset: isThroughUnsetPointer(fault.outcome.exit.record),
  },
});
