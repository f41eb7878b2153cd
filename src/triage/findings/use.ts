// How ordinary the use is that a script makes of the target.
import { isConnector, isFinalCloser } from '../../target/entry-roles.js';
import { callsOf, type Call, type Program } from '../../program/program.js';
import { allCalls, contentsOf, usedIds } from '../../program/walk.js';
import type { FailingProgram } from '../../protocol/crash.js';
import type { Use } from '../../report/report.js';
import { misfitsOf } from '../experiments/conformity.js';
import type { Knowledge } from '../experiments/knowledge.js';
import type { Proof } from '../experiments/experiment.js';

function isMiscalled(call: Call, knowledge: Knowledge): boolean {
  const known = knowledge.entry(call.entry);
  const lacksReceiver = call.entry.includes('#') && call.holder.kind !== 'ref';
  return !!known && (call.self !== undefined || lacksReceiver || misfitsOf(call, known).length > 0);
}

/** An object, or one that it made, is used after a call that ends its use. */
function usesClosed(program: Program): boolean {
  const closed = new Set<number>();
  const madeFrom = new Map<number, number[]>();
  return callsOf(program).some((call) => {
    const taken = [...usedIds([call])].flatMap((id) => [id, ...(madeFrom.get(id) ?? [])]);
    madeFrom.set(call.id, taken);
    const isLate = taken.some((id) => closed.has(id));
    if (isFinalCloser(call.entry)) for (const id of usedIds([call])) closed.add(id);
    return isLate;
  });
}

/** It uses an object that others open first, without opening it. */
function skipsOpening(program: Program, knowledge: Knowledge): boolean {
  const opens = (some: Program) =>
    callsOf(some)
      .slice(1)
      .some(({ entry }) => isConnector(entry));
  const [handle] = knowledge.handlesOf(program.steps.slice(0, -1));
  return !!handle && knowledge.readyRecipesOf(handle.type).some(opens) && !opens(program);
}

export function useOf(
  { program, outcome }: FailingProgram,
  proof: Proof | undefined,
  knowledge: Knowledge,
): Use {
  const calls = allCalls(program.steps);
  const { values, steps } = contentsOf(program.steps);
  const readsPrivate = values.some(
    (value) => value.kind === 'ref' && value.path?.some((key) => key[0] === '_'),
  );
  if (readsPrivate || calls.some(({ entry }) => knowledge.entry(entry)?.isOffered === false))
    return 'internal';
  // It throws whatever it is given.
  if (outcome.diagnosis.kind === 'unwired') return 'documented';
  const isMisuse =
    proof?.isMisuse === true ||
    (!proof && (program.misuse === 'foreign object' || program.misuse === 'unchecked status')) ||
    (!proof && outcome.diagnosis.nearNull && skipsOpening(program, knowledge)) ||
    outcome.exit.record?.facts?.cudaUnchecked !== undefined ||
    steps.some(({ op }) => op === 'detach' || op === 'resize') ||
    calls.some((call) => isMiscalled(call, knowledge)) ||
    usesClosed(program);
  return isMisuse ? 'misuse' : 'documented';
}
