// What triage and the findings may read of the search's state. Neither knows the search itself.
import type { Session } from '../../executor/session.js';
import type { DescribedTarget } from '../../triage/findings/describer.js';
import type { Findings } from '../../triage/findings/findings.js';
import type { Surface } from '../../program/program.js';
import { surfaceNamed, type TargetState } from '../../search/target-state.js';
import type { TriageView } from '../../triage/view.js';
import { knowledgeFinder } from './knowledge.js';

export function describedTarget(
  { target, executorConfig }: Session,
  state: TargetState,
  hashes: string[],
): DescribedTarget {
  const native = state.inspected.find(({ spec }) => spec.moduleSet.surface === 'native');
  return {
    path: target.path,
    binaries: state.binaries,
    hashes,
    knowledgeOf: knowledgeFinder(target, state),
    context: state.context,
    active: executorConfig,
    hasPublicSurface: surfaceNamed(state, 'public') !== undefined,
    nativeNames: native?.inspection.entries.map(({ name }) => name) ?? [],
    entryOf: (surface, name) => surfaceNamed(state, surface)?.entries.get(name),
  };
}

/** A surface that crashed as it loaded has no state, and so no entries. */
export function triageView(
  { executorConfig }: Session,
  state: TargetState,
  findings: Findings,
  name: Surface,
): TriageView {
  const surface = surfaceNamed(state, name);
  const { isTarget, processDetector } = state.context;
  return {
    isTarget,
    processDetector,
    hasProbe: executorConfig.host.probe,
    sandboxed: executorConfig.sandbox !== undefined,
    usesNodeApi: surface?.inspection.usesNodeApi ?? false,
    isFuzzed: (entry) => surface?.entries.get(entry)?.isAnsweredFor ?? true,
    isNative: (entry) => surface?.entries.get(entry)?.entry.native ?? true,
    isUnsafe: (entry) => surface?.entries.get(entry)?.selection.settings.unsafe ?? false,
    mayRun: (program) => surface?.mayRun(program) ?? true,
    foreignCallsIn: (program) => surface?.foreignCallsIn(program) ?? [],
    isKnownCause: ({ diagnosis }) => findings.hasCause(diagnosis.cause),
    findingOf: (outcome, entry) => findings.findingOf(name, outcome, entry),
  };
}
