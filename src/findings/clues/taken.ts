// The clues that lie in how a call got at its arguments, which its trace tells.
import { MEMORY_KINDS } from '../../crash/memory-kinds.js';
import { callsOf } from '../../program/program.js';
import type { RawFrame } from '../../protocol/exit-info.js';
import type { TraceEvent } from '../../protocol/trace.js';
import { FOREIGN } from '../../triage/experiments/objects.js';
import { eventsOf, failedQuestion, isThrow, isUnwrap } from '../../triage/experiments/questions.js';
import type { Facts } from '../facts.js';
import type { CodePlaces } from './code-places.js';
import { stackOf, type Words } from './words.js';

const framesAt = (offsets: number[] = [], { binary }: Facts): RawFrame[] =>
  offsets.map((offset) => ({ module: binary, offset }));

const callerOf = (question: TraceEvent | undefined, facts: Facts, code: CodePlaces) =>
  code.caller(framesAt(question?.callers, facts));

/** After a call such as `close`, the helper by which this call got at its object, and that one did not. */
export async function uncheckingHelper(facts: Facts, code: CodePlaces): Promise<Words[]> {
  const { review, proof, program, knowledge } = facts;
  const { isCheckedElsewhere, soundWays = [] } = review?.state ?? {};
  const earlier = callsOf(program).find(({ id }) => id === proof?.after)?.entry;
  if (!earlier || isCheckedElsewhere || soundWays.length === 0) return [];
  const way = framesAt(eventsOf(facts).findLast(isUnwrap)?.callers, facts);
  const helper = await code.parting(
    way,
    soundWays.map((offsets) => framesAt(offsets, facts)),
  );
  return [['after', knowledge.entry(earlier)?.native ?? earlier, helper]];
}

/** A pointer that was taken in unchecked may strike anywhere. The mistake is where it was taken in. */
export async function whereTaken(facts: Facts, code: CodePlaces): Promise<Words[] | undefined> {
  const { proof, program, outcome, native, knowledge } = facts;
  const { taken } = proof ?? {};
  const misuse = proof ? proof.knownAs : program.misuse;
  if (misuse === 'raw address') return [[misuse, native]];
  const isOfLast = !taken || taken.entry === callsOf(program).at(-1)?.entry;
  const events = isOfLast ? eventsOf(facts) : [];
  const about = events.filter(({ place }) => !taken || String(place) === String(taken.place));
  if (proof?.label === FOREIGN || misuse === 'foreign object') {
    const unwraps = about.filter(isUnwrap);
    const taker = isOfLast ? native : (knowledge.entry(taken.entry)?.native ?? taken.entry);
    // Without a trial, which of several objects is the wrong one is not known.
    const only = taken || unwraps.length === 1 ? unwraps[0] : undefined;
    return [
      ['unwrapped at', await callerOf(only, facts, code)],
      ['unwrapped in', taker],
    ];
  }
  if (!MEMORY_KINDS.includes(outcome.diagnosis.kind)) return undefined;
  // A fault right after a throw may lie in the code that cleans up for it, unless a trial blames the argument.
  const thrown = events.find((event) => isThrow(event) && (taken ?? misuse ?? event !== events.at(-1)));
  const wentOn = thrown && code.wentOn(framesAt(thrown.callers, facts), stackOf(facts));
  if (wentOn) return [['went on at', wentOn]];
  const failed = (taken ?? misuse === 'unchecked status') ? failedQuestion(about) : undefined;
  if (!failed || events.some(isThrow)) return undefined;
  return [
    ['ignored at', await callerOf(failed, facts, code)],
    ['ignored in', native, String(failed.place)],
  ];
}
