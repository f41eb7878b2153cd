import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Finding } from '../../src/report/report.js';
import { type Fault, type Fixture, fixtureNamed, targetOf, twinOf } from '../fixtures/faults.js';
import { type Run, fuzzThoroughly } from './cli.js';
import { expectOneFindingEach, shows } from './expect-faults.js';
import { isUnavailable } from './fixtures.js';
import { runNode } from './process.js';
import { scratch } from './scratch.js';

/** Several times what the faults take, so that no seed needs luck. */
const CALLS = 6000;
const TWIN_CALLS = 3000;
/** Found by guards, and harmless without them. */
const SILENT_KINDS = ['buffer-overrun', 'heap-overrun', 'use-after-free'];

export function fuzzFixture(name: string, args: string[] = []): Promise<Run> {
  const fixture = fixtureNamed(name);
  // A short limit keeps the reruns that prove a hang short too.
  const limit = fixture.faults.some((fault) => fault.ends === 'hang') ? ['--timeout', '100ms'] : [];
  return fuzzThoroughly(targetOf(fixture), fixture.calls ?? CALLS, [...limit, ...args]);
}

const runs = new Map<string, Promise<Run>>();

/** The fixture's one run in this test file. */
export function runOf(name: string): Promise<Run> {
  if (!runs.has(name)) runs.set(name, fuzzFixture(name));
  return runs.get(name)!;
}

async function expectFinding(run: Run, finding: Finding, fault: Fault) {
  const label = `${finding.function} (${finding.kind})`;
  expect(fault.phases ?? ['call'], label).toContain(finding.phase);
  expect(finding.message, label).toContain(fault.prints ?? '');
  if (fault.ends === 'throws' || SILENT_KINDS.includes(finding.kind)) return;
  expect(finding.confirmed.hits, label).toBeGreaterThan(0);
  if (fault.isRace) return;
  expect(finding.confirmed.plainNode, label).toBe(true);
  const timeout = fault.ends === 'hang' ? 500 : undefined;
  const script = await runNode(['--expose-gc', join(run.out, finding.repro)], { cwd: scratch(), timeout });
  expect(script.signal ?? script.status, label).toBe(fault.ends === 'hang' ? 'SIGTERM' : fault.ends);
}

/** What must hold for every fixture of the manifest. */
export function describeFixtures(fixtures: Fixture[]) {
  describe.concurrent.each(fixtures)('$name', (fixture) => {
    const check = test.skipIf(isUnavailable(fixture.name));

    check('each fault is found once, nothing else is, and each script crashes in plain Node', async () => {
      const run = await runOf(fixture.name);
      const { findings } = run.report;
      expect(run.report.complete).toBe(true);
      expectOneFindingEach(findings, fixture.faults, fixture.duplicates);
      for (const fault of fixture.faults)
        for (const finding of findings.filter((candidate) => shows(candidate, fault)))
          await expectFinding(run, finding, fault);
    });

    check('the twin gives no finding', async () => {
      const { status, report } = await fuzzThoroughly(twinOf(fixture), fixture.twinCalls ?? TWIN_CALLS);
      expect(report.findings).toEqual([]);
      expect(report.totals.accepted).toBeGreaterThan(0);
      expect({ status, complete: report.complete }).toEqual({ status: 0, complete: true });
    });
  });
}
