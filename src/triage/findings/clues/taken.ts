// The clues that lie in how a call got at its arguments, which its trace tells.
import { MEMORY_KINDS } from '../../../detect/crash/memory-kinds.js';
import { callsOf, focusOf } from '../../../program/program.js';
import type { RawFrame } from '../../../protocol/exit-info.js';
import type { TraceEvent } from '../../../protocol/trace.js';
import { FOREIGN, unfitObject } from '../../experiments/objects.js';
import { eventsOf, failedQuestion, isThrow, isUnwrap } from '../../experiments/questions.js';
import type { Facts } from '../facts.js';
import type { CodePlaces } from './code-places.js';
import { stackOf, type Worded, type Words } from './words.js';

const framesAt = (offsets: number[] = [], { binary }: Facts): RawFrame[] =>
  offsets.map((offset) => ({ module: binary, offset }));

/** The users of a macro are joined. The check may be each one's to make, so a baseline asks for the user. */
async function askerOf(question: TraceEvent | undefined, facts: Facts, code: CodePlaces) {
  const stack = framesAt(question?.callers, facts);
  const [macro, caller] = [question && (await code.macro(question.call, stack)), await code.caller(stack)];
  return { asker: macro ?? caller, via: macro && caller };
}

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

/** The helper or macro that hands out an object before it is opened, where no function checks for that. */
export async function beforeOpening(facts: Facts, code: CodePlaces): Promise<Words | undefined> {
  const { review, proof, knowledge } = facts;
  const unwrap = eventsOf(facts).findLast(isUnwrap);
  if (!review?.isOpeningUnchecked || !proof?.opener || !unwrap) return undefined;
  const way = framesAt(unwrap.callers, facts);
  const helper = (await code.macro(unwrap.call, way)) ?? (await code.parting(way, []));
  return ['before', knowledge.entry(proof.opener)?.native ?? proof.opener, helper];
}

/**
 * A helper that throws may have no way to tell its callers, as a constructor has none. Those that then strike at one
 * line are joined. It may also have told them in vain, so a baseline asks for the caller.
 */
async function afterThrow(thrown: TraceEvent, facts: Facts, code: CodePlaces): Promise<Worded | undefined> {
  const [thrower, stack] = [framesAt(thrown.callers, facts), stackOf(facts)];
  const wentOn = code.wentOn(thrower, stack);
  if (!wentOn) return undefined;
  const helper = await code.gaveUp(thrower, stack);
  const keys = [
    ['went on at', wentOn],
    ['gave up at', helper, thrown.thrown, await code.struck(stack)],
  ];
  return { keys, via: helper && wentOn };
}

/** A pointer that was taken in unchecked may strike anywhere. The mistake is where it was taken in. */
export async function whereTaken(facts: Facts, code: CodePlaces): Promise<Worded | undefined> {
  const { proof, program, outcome, native, knowledge } = facts;
  const { taken } = proof ?? {};
  const misuse = proof ? proof.knownAs : program.misuse;
  if (misuse === 'raw address') return { keys: [[misuse, native]] };
  const isOfLast = !taken || taken.entry === focusOf(program);
  const events = isOfLast ? eventsOf(facts) : [];
  const about = events.filter(({ place }) => !taken || String(place) === String(taken.place));
  if (proof?.label === FOREIGN || misuse === 'foreign object') {
    const [own, all] = [about.filter(isUnwrap), events.filter(isUnwrap)];
    // A JavaScript wrapper takes the handle out of its object.
    const unwraps = own.length > 0 ? own : all.filter(({ place }) => place === undefined);
    const taker = isOfLast ? native : (knowledge.entry(taken.entry)?.native ?? taken.entry);
    // Without a trial, which of several objects is the wrong one is not known.
    const only = (taken && own.length > 0) || unwraps.length === 1 ? unwraps[0] : undefined;
    const { asker, via } = await askerOf(only, facts, code);
    return {
      keys: [
        ['unwrapped at', asker],
        ['unwrapped in', taker],
      ],
      via,
    };
  }
  const { kind } = outcome.diagnosis;
  const isUnfit = proof?.label === unfitObject.label;
  if (!MEMORY_KINDS.includes(kind) && !(isUnfit && kind === 'arithmetic')) return undefined;
  // A fault right after a throw may lie in the code that cleans up for it, unless a trial blames what it was given.
  const thrown = events.find(
    (event) => isThrow(event) && (taken ?? misuse ?? (isUnfit || event !== events.at(-1))),
  );
  const wentOn = thrown && (await afterThrow(thrown, facts, code));
  if (wentOn) return wentOn;
  const failed = (taken ?? misuse === 'unchecked status') ? failedQuestion(about) : undefined;
  if (!failed || events.some(isThrow)) return undefined;
  const { asker, via } = await askerOf(failed, facts, code);
  return {
    keys: [
      ['ignored at', asker],
      ['ignored in', native, String(failed.place)],
    ],
    via,
  };
}
