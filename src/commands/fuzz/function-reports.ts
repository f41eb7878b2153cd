// What the report says of each entry.
import { signatureText } from '../../learn/signature-text.js';
import { quote } from '../../program/literals.js';
import type { FunctionReport } from '../../report/report.js';
import type { Arena } from '../../search/surface-state.js';
import type { Subject } from '../../search/entry-state.js';

export function signatureOf({ signature, calls, selection, entry }: Subject): string | null {
  const isKnown = calls > 0 || selection.declared !== undefined || entry.parameters !== undefined;
  return isKnown && entry.accessor?.set !== false ? signatureText(signature.params) : null;
}

function configHint(arena: Arena, subject: Subject): string {
  const { entry, signature } = subject;
  const lacksReceiver = entry.owner !== undefined && arena.receiversOf(subject).length === 0;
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
  arena: Arena,
  subject: Subject,
  failed: boolean,
): Pick<FunctionReport, 'status' | 'reason'> {
  const { selection, calls, accepted, entry } = subject;
  if (failed) return { status: 'failed', reason: null };
  if (selection.skipped !== null) return { status: 'skipped', reason: selection.skipped };
  if (subject.needsGpu) return { status: 'untested', reason: 'no GPU' };
  const lacksReceiver = entry.owner !== undefined && arena.receiversOf(subject).length === 0;
  if (lacksReceiver && subject.slices > 0) return { status: 'untested', reason: 'no receiver' };
  if (calls === 0 || subject.hasUnheardDeath) return { status: 'untested', reason: 'no time' };
  return accepted > 0
    ? { status: 'passed', reason: null }
    : { status: 'unexercised', reason: 'every call was refused' };
}

export function functionReport(arena: Arena, subject: Subject, findings: string[]): FunctionReport {
  const { entry, selection, calls, accepted, blocks } = subject;
  const status = statusOf(arena, subject, findings.length > 0);
  const isStuck = status.status === 'unexercised' || status.reason === 'no receiver';
  return {
    name: entry.name,
    surface: arena.surface,
    ...status,
    calls,
    accepted,
    signature: signatureOf(subject),
    ...(selection.deprecated && { deprecated: selection.deprecated }),
    ...(accepted === 0 && subject.commonestRefusal !== undefined && { refusal: subject.commonestRefusal }),
    ...(isStuck && { configHint: configHint(arena, subject) }),
    ...(selection.declared && { declaredAt: selection.declared.at }),
    ...(blocks > 0 && { blocks }),
    findings,
  };
}
