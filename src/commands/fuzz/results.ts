// The report as it stands.
import type { Judgement } from '../../triage/baseline/baseline.js';
import type { Session } from '../../executor/session.js';
import { hitOf, type Filed } from '../../triage/findings/filed.js';
import type { Findings } from '../../triage/findings/findings.js';
import { numberCauses } from '../../report/rank.js';
import {
  FORMAT_VERSION,
  type Environment,
  type Evidence,
  type Finding,
  type FunctionReport,
  type Report,
  type Results,
} from '../../report/report.js';
import type { BlockTimeline } from '../../search/block-timeline.js';
import { allEntries, surfaceNamed, type TargetState } from '../../search/target-state.js';
import { describeTarget } from '../describe-target.js';
import { functionReport } from './function-reports.js';
import { succeededCalls } from './succeeded-calls.js';

export interface RunState {
  session: Session;
  targetState: TargetState;
  findings: Findings;
  timeline: BlockTimeline;
  environment: Environment;
  judgement: Judgement;
  searchSeconds: number;
  complete: boolean;
  unexamined: number;
  change: Report['change'];
}

/** Brings the finding's cause and state up to date. */
export function judged(filed: Filed, findings: Findings, judgement: Judgement): Finding {
  const { finding } = filed;
  finding.group = findings.groupOf(finding.id) ?? finding.group;
  delete finding.acceptedBecause;
  return Object.assign(finding, judgement.stateOf(hitOf(filed)));
}

function coverageOf(timeline: BlockTimeline, seconds: number): Report['coverage'] {
  const { points, blocks } = timeline;
  if (blocks === 0) return undefined;
  return {
    blocks,
    timeline: [...points, { seconds, blocks }],
    growing: timeline.isGrowing(seconds),
  };
}

export function resultsOf({
  session,
  targetState,
  findings,
  timeline,
  environment,
  judgement,
  searchSeconds,
  complete,
  unexamined,
  change,
}: RunState): Results {
  const { options, target } = session;
  const filed = [...findings.filed.values()];
  const functions = targetState.surfaces.flatMap((surface) =>
    [...surface.entries.values()]
      .filter(
        ({ selection, entry }) => !selection.hidden || findings.idsOf(surface.name, entry.name).length > 0,
      )
      .map((state) =>
        functionReport(
          surface,
          state,
          findings.idsOf(surface.name, state.entry.name),
          options,
          session.executorConfig.cuda?.gpu?.cupti !== undefined,
        ),
      ),
  );
  // An export that is missing, or a load that crashes, has no entry of its own.
  for (const { function: name, surface } of filed.map(({ finding }) => finding)) {
    if (surfaceNamed(targetState, surface)?.entries.has(name)) continue;
    const row: FunctionReport = {
      name,
      surface,
      status: 'failed',
      reason: null,
      calls: 0,
      accepted: 0,
      signature: null,
      findings: findings.idsOf(surface, name),
    };
    if (!functions.some((other) => other.name === name && other.surface === surface)) functions.push(row);
  }
  const entries = allEntries(targetState);
  const seconds = Math.round(searchSeconds * 1000) / 1000;
  const report: Report = {
    formatVersion: FORMAT_VERSION,
    complete,
    seed: options.seed,
    target: describeTarget(target),
    environment,
    totals: {
      calls: entries.reduce((sum, { calls }) => sum + calls, 0),
      accepted: entries.reduce((sum, state) => sum + succeededCalls(state), 0),
      searchSeconds: seconds,
    },
    functions,
    findings: numberCauses(filed.map((one) => judged(one, findings, judgement))),
    notes: findings.notes.all.map(({ note }) => note),
    ...(unexamined > 0 && { unexamined }),
    coverage: coverageOf(timeline, seconds),
    ...(change && { change }),
    baseline: judgement.section(),
    shard: targetState.shard,
  };
  const evidence = new Map<string, Evidence>(filed.map(({ finding, evidence }) => [finding.id, evidence]));
  for (const { note, evidence: shown } of findings.notes.all) if (shown) evidence.set(note.id, shown);
  return { report, evidence };
}
