// Runs a stored program on tonight's binary.
import { callsOf, type Program } from '../program/program.js';
import { crashOf, type CrashOutcome, type Outcome } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { decodeTrace } from '../protocol/trace.js';
import { omit } from '../support/omit.js';
import { confirm } from './confirm.js';
import { failedQuestion, positionsAsked } from './experiments/questions.js';
import { ruleOutFalseAlarms } from './false-alarms.js';
import { judgeHang } from './hang.js';
import { ofMisuse } from './misuse.js';
import { checkWiring } from './unwired.js';
import { blamedEntry, STEADY_RUNS, type Fault, type Verdict } from './verdict.js';
import type { TriageView } from './view.js';

export interface Stored {
  program: Program;
  kind: string;
  /** How many runs it may take to show. */
  runs: number;
  /** The entry in which it failed. */
  function: string;
  /** The positions of the arguments that it had asked about by then, if that is known. */
  asked?: number[];
}

/** It showed no fault. With a `doubt`, that does not show that its fault is gone. */
export interface NoFault {
  type: 'no fault';
  doubt?: string;
}

const doubting = (doubt: string | undefined): NoFault => ({ type: 'no fault', doubt });

function faultOr(verdict: Verdict): Fault | NoFault {
  if (verdict.type === 'fault') return verdict;
  return doubting(verdict.type === 'note' ? `it now ends as a note of the kind ${verdict.kind}` : undefined);
}

/** A run that stops at an earlier call, or at a new argument, has not come to the code that had the fault. */
function doubtAbout({ type, run }: Outcome, { program, function: entry, asked }: Stored): string | undefined {
  if (type === 'error') return 'its program could not be run';
  const wanted = callsOf(program).filter((call) => call.entry === entry).length;
  const { calls = 0, accepted = 0 } = run.counts.find(({ name }) => name === entry) ?? {};
  if (calls < wanted) return `its program no longer gets as far as ${entry}`;
  const refused = accepted < calls ? positionsAsked(decodeTrace(run.trace ?? '')).at(-1) : undefined;
  const isNewlyAsked = refused !== undefined && asked?.includes(refused) === false;
  return isNewlyAsked
    ? `its call is now refused for argument ${refused}, which had no part in the fault`
    : undefined;
}

/** A fork's trace tells whether the call came as far as the status that it ignores. If not, this is another fault. */
function isAheadOfMisuse({ misuse }: Program, { run }: CrashOutcome, { hasProbe }: TriageView): boolean {
  return misuse === 'unchecked status' && hasProbe && !failedQuestion(decodeTrace(run.trace ?? ''));
}

/** What a stored program does now. It is not shrunk again. For a fault that `isKnown`, a fork is enough. */
export async function recheck(
  stored: Stored,
  reproducer: Reproducer,
  view: TriageView,
  isKnown: (fault: Fault) => Promise<boolean>,
): Promise<Fault | NoFault> {
  const { program, kind, runs, function: entry } = stored;
  if (kind === 'hang') {
    const verdict = await judgeHang(program, reproducer, view);
    if (verdict.type !== 'dismissed') return faultOr(verdict);
  }
  const faultOf = async (outcome: CrashOutcome, isInFork: boolean): Promise<Verdict | undefined> => {
    if (outcome.exit.limit === 'time') return judgeHang(program, reproducer, view);
    if (outcome.diagnosis.excuse) return undefined;
    // What a fresh Node has confirmed in an earlier run needs no runs now.
    const confirmed = { runs: 0, hits: 0, plainNode: false };
    const ran = isInFork && isAheadOfMisuse(program, outcome, view) ? omit(program, 'misuse') : program;
    const seen = { program: ran, outcome, entry: blamedEntry(ran, outcome), callMs: reproducer.timeoutMs };
    const unconfirmed = ofMisuse({ type: 'fault', ...seen, confirmed }, ran, view);
    if (isInFork && (await isKnown(unconfirmed))) return unconfirmed;
    const fault = await confirm({ program: ran, outcome }, reproducer, view, 1);
    return fault && ruleOutFalseAlarms(ofMisuse(fault, ran, view), reproducer, view);
  };

  // What needs the layout, the threads or the end of a fresh process shows only there.
  const mayFork = !program.ending && program.steps.length > 0;
  const inForks = Array<'fork'>(mayFork ? runs : 0).fill('fork');
  const inFresh = Array<'fresh' | 'script'>(mayFork && runs <= STEADY_RUNS ? 1 : runs).fill(
    program.watch && mayFork ? 'fresh' : 'script',
  );
  let doubt: string | undefined;
  let counted: Outcome | undefined;
  for (const how of [...inForks, ...inFresh]) {
    const ended = await reproducer.run([program], how);
    const outcome = crashOf(ended);
    if (how === 'fork') counted = ended;
    if (!outcome) continue;
    const verdict = await faultOf(outcome, how === 'fork');
    if (verdict && verdict.type !== 'dismissed') return faultOr(verdict);
    if (!verdict) doubt = `its program still ends in ${outcome.diagnosis.kind} at times`;
  }
  const unwired = kind === 'unwired' ? await checkWiring(entry, program, reproducer) : undefined;
  if (unwired ?? doubt ?? program.steps.length === 0) return unwired ?? doubting(doubt);
  counted ??= await reproducer.run([omit(omit(program, 'workers'), 'ending')], 'fork');
  // An entry that was declared and missing is fixed also if it is no longer declared.
  return doubting(kind === 'unwired' ? undefined : doubtAbout(counted, stored));
}
