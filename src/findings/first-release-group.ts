// The group that release 0.1 gave a fault. Its baselines name causes by that, and go on accepting them.
import { isFoundByTrial } from '../checks/registry.js';
import { MEMORY_KINDS } from '../crash/memory-kinds.js';
import { isThroughUnsetPointer, NULL_PAGES } from '../crash/recognisers/signals.js';
import { isCloser } from '../learn/entry-roles.js';
import { callsOf } from '../program/program.js';
import { contentsOf, usedIds } from '../program/walk.js';
import { shortHash } from '../support/short-hash.js';
import type { Fault } from '../triage/verdict.js';
import { eventsOf, isThrow } from './facts.js';

function followsFailedCall(fault: Fault): boolean {
  const { diagnosis, exit } = fault.outcome;
  const { kind } = diagnosis;
  const isShown = fault.program.misuse === 'unchecked status';
  const mayFollow = isShown || (exit.phase === 'call' && !MEMORY_KINDS.includes(kind));
  if (!mayFollow || isFoundByTrial(kind) || kind.startsWith('cuda-')) return false;
  return eventsOf(fault).some((event) => event.status !== 0 || isThrow(event));
}

/** The first rule that fitted decided, also where it gave no habit. */
function habitOf(fault: Fault): string | undefined {
  const { program, outcome } = fault;
  const { diagnosis, exit } = outcome;
  const { steps, misuse } = program;
  const calls = callsOf(program);
  const [maker, last] = [calls[0], calls.at(-1)];
  if (misuse === 'foreign object' || !maker || !last) return undefined;
  if (isThroughUnsetPointer(exit.record)) return calls.length > 1 ? `unset by ${maker.entry}` : undefined;
  if (misuse === 'empty buffer') return 'unchecked size';
  if (misuse === 'raw address') return undefined;
  const inner = contentsOf([last]).steps[1];
  if (inner) return inner.op === 'call' ? undefined : 'detached in a call';
  if ((exit.phase === 'async' && steps.some(({ op }) => op === 'gc')) || followsFailedCall(fault))
    return undefined;

  const taken = usedIds([last]);
  const closer = calls.find(
    (call) => call !== last && isCloser(call.entry) && [...usedIds([call])].some((id) => taken.has(id)),
  );
  if (closer) return `after ${closer.entry}`;
  const isNull = diagnosis.kind === 'segfault' && (exit.record?.address ?? NULL_PAGES) < NULL_PAGES;
  const isBare = maker.args.length <= 1 && calls.length === 2 && steps.length === 2;
  const stops = diagnosis.kind === 'assertion' && last.args.every(({ kind }) => kind !== 'undefined');
  if (isBare && (isNull || (stops && maker.args.length === 0 && maker.access === 'new')))
    return `unready ${maker.entry}`;
  if (isNull && steps.length === 1 && last.args.length === 0 && exit.phase === 'call') return 'no arguments';
  const { size, offset } = exit.record?.facts ?? {};
  const takesAnySize = diagnosis.kind === 'buffer-overrun' && !(Number(size) > 1) && Number(offset) >= 0;
  return takesAnySize ? 'unchecked size' : undefined;
}

export function firstReleaseGroup(fault: Fault, id: string): string {
  const { kind, cause } = fault.outcome.diagnosis;
  return shortHash(kind === 'hang' ? id : (habitOf(fault) ?? cause));
}
