import { expect } from 'vitest';
import type { Finding } from '../../src/report/report.js';
import type { Duplicate, Fault } from '../fixtures/faults/fixture.js';

type Expected = Pick<Fault, 'entry' | 'kinds'>;

export const shows = (finding: Finding, { entry, kinds }: Expected) =>
  kinds.includes(finding.kind) &&
  (typeof entry === 'string' ? finding.function === entry : entry.test(finding.function));

const placeOf = ({ frames: [top] }: Finding) => top && `${top.module} ${top.offset}`;
const isAlike = (one: Finding, other: Finding) =>
  one.group === other.group || (placeOf(one) !== undefined && placeOf(one) === placeOf(other));

/** Each stated duplicate excuses one finding, and only beside another of the same entry, and the same cause or instruction. */
function withoutDuplicates(findings: Finding[], duplicates: Duplicate[]): Finding[] {
  const hasOriginal = (finding: Finding) =>
    findings.some(
      (other) => other !== finding && other.function === finding.function && isAlike(other, finding),
    );
  const excused = duplicates.map(({ entry, kind, message }) =>
    findings.find(
      (finding) =>
        shows(finding, { entry, kinds: [kind] }) && message.test(finding.message) && hasOriginal(finding),
    ),
  );
  return findings.filter((finding) => !excused.includes(finding));
}

/** Fails on a fault that is missed, on one that is reported twice, and on any other finding. */
export function expectOneFindingEach(findings: Finding[], faults: Expected[], duplicates: Duplicate[] = []) {
  const labelOf = ({ entry, kinds }: Expected) => `${entry}: ${kinds.join(' or ')}`;
  const describe = (finding: Finding) => `${finding.function}: ${finding.kind}: ${finding.message}`;
  const found = withoutDuplicates(findings, duplicates).map((finding) => {
    const fault = faults.find((candidate) => shows(finding, candidate));
    return fault ? labelOf(fault) : describe(finding);
  });
  expect(found.sort(), findings.map(describe).join('\n')).toEqual(faults.map(labelOf).sort());
}
