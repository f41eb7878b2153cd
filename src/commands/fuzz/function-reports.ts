// What the report says of each entry.
import { signatureText } from '../../learn/signature-text.js';
import { quote } from '../../program/literals.js';
import type { FunctionReport } from '../../report/report.js';
import { shownSignature, type EntryState } from '../../search/entry-state.js';
import type { SurfaceState } from '../../search/surface-state.js';
import { succeededCalls } from './succeeded-calls.js';

function configHint(surface: SurfaceState, state: EntryState): string {
  const { entry, signature } = state;
  const lacksReceiver = entry.owner !== undefined && surface.receiversOf(state).length === 0;
  const takesHandle = signature.params.map(({ shapes }) => shapes.some(({ type }) => type === 'handle'));
  const args = signature.params.map((slot, at) =>
    takesHandle[at]
      ? "factory('handle')"
      : `/* ${slot.name ?? signatureText([slot]).slice(1, -1).replaceAll('*/', '')} */`,
  );
  const factory = lacksReceiver ? 'receiver' : takesHandle.includes(true) ? 'handle' : undefined;
  const settings = lacksReceiver ? "receiver: 'receiver'" : `samples: [[${args.join(', ')}]]`;
  return [
    ...(factory ? [`factories: { ${factory}: async (addon) => /* make one */ },`] : []),
    ...(args.length === 0 && !factory
      ? ['async setup(addon) { /* what must be done before it works */ },']
      : []),
    `entries: { ${quote(entry.name)}: { ${settings} } },`,
  ].join('\n');
}

function statusOf(
  surface: SurfaceState,
  state: EntryState,
  failed: boolean,
): Pick<FunctionReport, 'status' | 'reason'> {
  const { selection, calls, entry } = state;
  if (failed) return { status: 'failed', reason: null };
  if (selection.skipped !== null) return { status: 'skipped', reason: selection.skipped };
  if (state.needsGpu) return { status: 'untested', reason: 'no GPU' };
  const lacksReceiver = entry.owner !== undefined && surface.receiversOf(state).length === 0;
  if (lacksReceiver && state.slices > 0) return { status: 'untested', reason: 'no receiver' };
  if (calls === 0 || state.hasUntriagedCrash) return { status: 'untested', reason: 'no time' };
  return succeededCalls(state) > 0
    ? { status: 'passed', reason: null }
    : { status: 'unexercised', reason: 'every call was refused' };
}

export function functionReport(surface: SurfaceState, state: EntryState, findings: string[]): FunctionReport {
  const { entry, selection, calls, blocks } = state;
  const accepted = succeededCalls(state);
  const status = statusOf(surface, state, findings.length > 0);
  const isStuck = status.status === 'unexercised' || status.reason === 'no receiver';
  return {
    name: entry.name,
    surface: surface.name,
    ...status,
    calls,
    accepted,
    signature: shownSignature(state),
    ...(selection.deprecated && { deprecated: selection.deprecated }),
    ...(accepted === 0 && state.commonestRefusal !== undefined && { refusal: state.commonestRefusal }),
    ...(accepted === 0 && state.obstacle.message !== undefined && { obstacle: state.obstacle.message }),
    ...(isStuck && { configHint: configHint(surface, state) }),
    ...(selection.declared && { declaredAt: selection.declared.at }),
    ...(blocks > 0 && { blocks }),
    findings,
  };
}
