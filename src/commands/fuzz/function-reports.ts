// What the report says of each entry.
import type { Options } from '../../config/options.js';
import { signatureText } from '../../search/learn/signature-text.js';
import { quote } from '../../program/literals.js';
import { placeName } from '../../program/places.js';
import type { FunctionReport } from '../../report/report.js';
import { shownSignature, type EntryState } from '../../search/entry-state.js';
import type { SurfaceState } from '../../search/surface-state.js';
import { succeededCalls } from './succeeded-calls.js';

type Extent = Pick<Options, 'calls' | 'corpusOnly'>;

/** Any one of these is enough to have tried the plainest values. A slow entry gets only the last. */
const ENOUGH = { accepted: 30, calls: 150, slices: 6 };

function isBarelyTried({ entry, signature, accepted, calls, slices }: EntryState): boolean {
  if (entry.accessor?.set === false || signature.arity === 0) return false;
  return accepted < ENOUGH.accepted && calls < ENOUGH.calls && slices < ENOUGH.slices;
}

function configHint(surface: SurfaceState, state: EntryState): string {
  const { entry, signature } = state;
  const lacksReceiver = entry.owner !== undefined && surface.receiversOf(state).length === 0;
  const handles = signature.params.map(({ shapes }) => shapes.find((shape) => shape.type === 'handle'));
  // Each is named for what it makes, so that the hints of many entries fit into one file.
  const factoryFor = (at: number) => quote(handles[at]?.name ?? `argument ${at} of ${entry.name}`);
  const args = signature.params.map((slot, at) =>
    handles[at]
      ? `factory(${factoryFor(at)})`
      : `undefined /* ${slot.name ?? signatureText([slot]).slice(1, -1).replaceAll('*/', '')} */`,
  );
  const factories = lacksReceiver
    ? [quote(entry.owner!)]
    : [...new Set(handles.flatMap((handle, at) => (handle ? factoryFor(at) : [])))];
  const settings = lacksReceiver ? `receiver: ${factories[0]}` : `samples: [[${args.join(', ')}]]`;
  return [
    ...factories.map((name) => `factories: { ${name}: async (addon) => undefined /* make one */ },`),
    ...(args.length === 0 && factories.length === 0
      ? ['async setup(addon) { /* what must be done before it works */ },']
      : []),
    `entries: { ${quote(entry.name)}: { ${settings} } },`,
  ].join('\n');
}

function statusOf(
  surface: SurfaceState,
  state: EntryState,
  failed: boolean,
  { calls: mostCalls, corpusOnly }: Extent,
): Pick<FunctionReport, 'status' | 'reason'> {
  const { selection, calls, entry } = state;
  if (failed) return { status: 'failed', reason: null };
  if (selection.skipped !== null) return { status: 'skipped', reason: selection.skipped };
  if (state.needsGpu) return { status: 'untested', reason: 'no GPU' };
  if (corpusOnly && calls === 0) return { status: 'untested', reason: 'not in the corpus' };
  // A number of calls that the user chose is enough, however few.
  const isTimed = mostCalls === undefined && !corpusOnly;
  const lacksReceiver = entry.owner !== undefined && surface.receiversOf(state).length === 0;
  if (lacksReceiver && state.slices > 0) return { status: 'untested', reason: 'no receiver' };
  if (calls === 0 || (isTimed && isBarelyTried(state)) || state.hasUntriagedCrash)
    return { status: 'untested', reason: 'no time' };
  return succeededCalls(state) > 0
    ? { status: 'passed', reason: null }
    : { status: 'unexercised', reason: 'every call was refused' };
}

function wiringOf({ cuda, calls, selection }: EntryState): Pick<FunctionReport, 'cuda'> {
  const isDeprecated = selection.skipped !== null && selection.deprecated;
  if (calls === 0 && !isDeprecated) return {};
  return {
    cuda: {
      verdict: isDeprecated ? 'deprecated' : cuda.hasReached ? 'reached' : 'not-reached',
      functions: [...cuda.called].sort(),
      arguments: cuda.flows.map(({ path, role, call }) => ({
        argument: placeName(path),
        role,
        function: call,
      })),
    },
  };
}

export function functionReport(
  surface: SurfaceState,
  state: EntryState,
  findings: string[],
  extent: Extent,
  seesCuda: boolean,
): FunctionReport {
  const { entry, selection, calls, blocks } = state;
  const accepted = succeededCalls(state);
  const status = statusOf(surface, state, findings.length > 0, extent);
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
    ...(seesCuda && wiringOf(state)),
    findings,
  };
}
