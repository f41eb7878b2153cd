// A crash that recurs may still be no fault of the addon.
import { basename } from 'node:path';
import { MEMORY_KINDS } from '../detect/crash/memory-kinds.js';
import { sameFault } from '../detect/crash/same-fault.js';
import { allCalls, contentsOf } from '../program/walk.js';
import { crashOf } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { asScript } from './attempt.js';
import { withDevicePlace } from './device-place.js';
import { FREED_FUNCTION, isOfFreedFunction } from './freed-function.js';
import { draftNote, LOADING, type Fault, type Verdict } from './verdict.js';
import type { TriageView } from './view.js';

const ELF_MAGIC = '7f454c46';
const LOADER = /\bld-(linux|musl|[\d.]+so)/;

async function isNodesOwn(
  { program, outcome, entry }: Fault,
  reproducer: Reproducer,
  view: TriageView,
): Promise<boolean> {
  const { record, phase } = outcome.exit;
  const isOnStack = record?.frames.some(({ module }) => view.isTarget(module));
  if (!record || isOnStack || record.facts?.native || record.facts?.detector || phase === 'load')
    return false;
  // Node has races of its own with a thread that is being terminated, which a control run need not meet.
  if (
    program.workers &&
    ['assertion', 'fatal-error'].includes(outcome.diagnosis.kind) &&
    program.steps.length === 0
  )
    return true;
  if (view.usesNodeApi && (program.steps.length > 0 || program.script))
    return sameFault('process', outcome, await reproducer.run([program], 'muted-script').then(crashOf));
  return (
    phase === 'call' &&
    outcome.run.entry === entry &&
    ['assertion', 'fatal-error'].includes(outcome.diagnosis.kind)
  );
}

/** A canary before a view lies in its ArrayBuffer, all of which JavaScript may write. */
function mayBeJavaScripts({ program, outcome }: Fault, view: TriageView): boolean {
  const { detector, fault, offset } = outcome.exit.record?.facts ?? {};
  if (detector !== 'guarded-arguments' || fault !== 'canary' || Number(offset) >= 0) return false;
  const hasPrefix = contentsOf(program.steps).values.some((value) => value.kind === 'bytes' && value.offset);
  return hasPrefix && !allCalls(program.steps).every(({ entry }) => view.isNative(entry));
}

/** A library is code. Whoever has a damaged one loaded has asked for whatever it does. */
function isOfLoadedLibrary({ program, outcome }: Fault, view: TriageView): boolean {
  const libraries = contentsOf(program.steps).values.flatMap((value) =>
    value.kind === 'path' && value.content?.startsWith(ELF_MAGIC) ? value.name : [],
  );
  const modules = outcome.exit.record?.frames.map(({ module }) => module) ?? [];
  const isLoading = (module: string) => LOADER.test(module) || libraries.includes(basename(module));
  return (
    libraries.length > 0 && (modules.some(isLoading) || !modules.some((module) => view.isTarget(module)))
  );
}

/** The fault, or the note that it turns out to be. */
export async function ruleOutFalseAlarms(
  fault: Fault,
  reproducer: Reproducer,
  view: TriageView,
): Promise<Verdict> {
  const { program, outcome } = fault;
  const { kind, message } = outcome.diagnosis;
  const note = (noteKind: string, why: string) =>
    draftNote(noteKind, `${kind}: ${message}. ${why}`, program, outcome);
  if (mayBeJavaScripts(fault, view)) return { type: 'dismissed', reason: 'written by JavaScript' };
  if (isOfLoadedLibrary(fault, view))
    return note('loaded-library', 'The addon was told to load a library, and that is damaged.');
  if (await isOfFreedFunction(fault, reproducer)) return note('node-abort', FREED_FUNCTION);
  const isMemory = MEMORY_KINDS.includes(kind) || kind.startsWith('cuda-');
  if (isMemory && view.isUnsafe(fault.entry)) return note('unsafe', 'The entry is marked as unsafe.');
  const detaches = contentsOf(program.steps).steps.some(({ op }) => op === 'detach' || op === 'resize');
  if (isMemory && detaches && outcome.exit.phase === 'async')
    return note('detached-during-async', 'Node-API cannot pin a buffer while async work uses it.');
  // With its functions muted the addon is still loaded, which may be all that it takes.
  const loadAlone =
    program.ending && program.steps.length > 0
      ? { steps: [], ending: program.ending, workers: program.workers }
      : undefined;
  if (loadAlone && sameFault('site', outcome, await asScript(reproducer, loadAlone)))
    return { ...fault, program: loadAlone, entry: LOADING };
  if (await isNodesOwn(fault, reproducer, view))
    return note('node-abort', 'Node ends like this without the addon too.');
  return withDevicePlace(fault, reproducer);
}
