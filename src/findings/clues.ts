// The code that a finding may share with the other symptoms of its mistake. src/report/causes.ts joins by it.
import { MEMORY_KINDS } from '../crash/memory-kinds.js';
import { isThroughUnsetPointer } from '../crash/recognisers/signals.js';
import { isWild } from '../crash/same-fault.js';
import { functionOf } from '../crash/wild-access.js';
import { callsOf } from '../program/program.js';
import type { RawFrame } from '../protocol/exit-info.js';
import type { TraceEvent } from '../protocol/trace.js';
import { isLibraryFile, isLibraryFrame } from '../report/frames.js';
import type { Clues } from '../report/report.js';
import { shortHash } from '../support/short-hash.js';
import { FOREIGN } from '../triage/experiments/objects.js';
import { eventsOf, failedQuestion, isThrow, isUnwrap } from '../triage/experiments/questions.js';
import type { CodePlaces } from './code-places.js';
import { isThrowIntoTerminated, type Facts } from './facts.js';
import { cudaKeys } from './on-cuda.js';

/** Each key and place is a list of words, and says nothing if one of them is not known. */
type Words = (string | undefined)[];

/** The process was ended on purpose, through functions that many mistakes pass. */
const ENDED = ['abort', 'trap', 'illegal-instruction', 'exit', 'fatal-error', 'uncaught-exception'];
const RUST_STANDARD = /^(\/rustc\/|library\/)/;

const stackOf = ({ outcome }: Facts, title?: string): RawFrame[] =>
  (title ? outcome.exit.record?.stacks?.[title] : outcome.exit.record?.frames) ?? [];

/** The first of the lines through which it recurses, which all instances of a template share. */
function recursionOf({ frames }: Facts): string | undefined {
  const lines = frames.flatMap((frame) =>
    frame.file && !isLibraryFrame(frame) ? `${frame.file}:${frame.line}` : [],
  );
  return lines.filter((one, at) => lines.indexOf(one) < at).sort()[0];
}

const framesAt = (offsets: number[] = [], { binary }: Facts): RawFrame[] =>
  offsets.map((offset) => ({ module: binary, offset }));

const callerOf = (question: TraceEvent | undefined, facts: Facts, code: CodePlaces) =>
  code.caller(framesAt(question?.callers, facts));

/** After a call such as `close`, the helper by which this call got at its object, and that one did not. */
async function uncheckingHelper(facts: Facts, code: CodePlaces): Promise<Words[]> {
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
async function whereTaken(facts: Facts, code: CodePlaces): Promise<Words[] | undefined> {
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
  const failed = (taken ?? misuse === 'unchecked status') ? failedQuestion(about) : undefined;
  // A helper that has thrown has done its part.
  if (!failed || events.some(isThrow) || !MEMORY_KINDS.includes(outcome.diagnosis.kind)) return undefined;
  return [
    ['ignored at', await callerOf(failed, facts, code)],
    ['ignored in', native, String(failed.place)],
  ];
}

async function ofMemory(facts: Facts, code: CodePlaces): Promise<{ keys: Words[]; places: Words[] }> {
  const { outcome, program, review, native, isTarget } = facts;
  const { diagnosis, exit } = outcome;
  const { fault, argument } = exit.record?.facts ?? {};
  // The stack of a damaged canary or heap is that of whoever noticed.
  const isNoticed = fault === 'canary' || diagnosis.kind === 'heap-corruption';
  const line = isNoticed ? undefined : await code.struck(stackOf(facts));
  const block = await code.owner(stackOf(facts, 'allocated'));
  const hasLines = facts.frames.some((frame) => frame.line);
  // Without lines, the instructions of an unrolled loop cannot be told from those of two loops.
  const loop = isNoticed || hasLines ? line : functionOf(exit, isTarget);
  const places = [
    ['at', line],
    ['at', loop],
    ['block', block],
    ['damage in', native],
  ];
  // Where other functions do check, each that uses the freed block has a mistake of its own.
  const freed = review?.state?.isCheckedElsewhere
    ? []
    : [['freed', code.whole(stackOf(facts, 'freed')), block]];
  switch (diagnosis.kind) {
    case 'use-after-free':
    case 'double-free':
      return { keys: [...freed, [diagnosis.kind, line ?? native, block ?? '']], places };
    case 'heap-overrun': {
      // Where an argument decides, each function lacks a check of its own.
      const isOfBlock = review?.telling.length === 0 && callsOf(program).at(-1)?.args.length === 0;
      const keys = [['overrun', loop, block ?? ''], ...(isOfBlock ? [['too small', block]] : [])];
      return line ? { keys, places } : { keys: [], places: [['block', block ?? native]] };
    }
    case 'buffer-overrun':
      return line
        ? {
            keys: [
              ['at', line],
              ['overrun', loop, argument],
            ],
            places,
          }
        : { keys: [], places: [['damage in', native]] };
    default:
      if (!line) return { keys: [], places: [['damage in', native]] };
      return isWild(diagnosis) && !isThroughUnsetPointer(exit.record)
        ? { keys: [], places: places.slice(0, 2) }
        : { keys: [['at', line], ...(await uncheckingHelper(facts, code))], places: places.slice(0, 1) };
  }
}

async function whereEnded(facts: Facts, code: CodePlaces): Promise<Words[]> {
  const { outcome, native, isTarget } = facts;
  const { kind, site, cause, message } = outcome.diagnosis;
  const { record } = outcome.exit;
  const stack = stackOf(facts);
  const file = /\(([^()]+):\d+\)$/.exec(message)?.[1];
  if (kind === 'hang') {
    const spins = stack[0] && isTarget(stack[0].module) ? functionOf(outcome.exit, isTarget) : undefined;
    return [[kind, spins ?? native]];
  }
  if (kind === 'leak' || kind === 'uninitialised') {
    const allocated = stackOf(facts, 'allocated');
    // A reference or a thread is no result of its call, so there is nothing to follow.
    const isResult = !['references', 'threads'].includes(record?.facts?.resource ?? '');
    return [[kind, (await (isResult ? code.owner(allocated) : code.caller(allocated))) ?? site]];
  }
  if (kind === 'stack-overflow') return [[kind, recursionOf(facts) ?? site]];
  // Either access may be the later one, and one lock guards all of a block.
  if (kind === 'data-race')
    return [
      [kind, await code.struck(stack)],
      [kind, await code.owner(stackOf(facts, 'allocated'))],
    ];
  if (kind === 'unwired') return [message.startsWith('undefined symbol') ? [site] : [site, native]];
  if (kind === 'panic' && file) return [RUST_STANDARD.test(file) ? [site, native] : [site]];
  if (kind === 'panic') return [[site, native]];
  if (kind === 'assertion' && file && !isLibraryFile(file) && site !== cause) return [[site]];
  // Every throw passes this line of node-addon-api, and one setting mends it.
  if (isThrowIntoTerminated(facts)) return [[cause, 'in a terminated worker']];
  if (kind === 'assertion') return [[site, (await code.ender(stack)) ?? native]];
  return [[kind, (await (ENDED.includes(kind) ? code.ender(stack) : code.struck(stack))) ?? native]];
}

async function wordsOf(facts: Facts, code: CodePlaces): Promise<{ keys: Words[]; places?: Words[] }> {
  const { proof, knowledge, outcome } = facts;
  const onCuda = cudaKeys(facts);
  if (onCuda.length > 0) return { keys: onCuda.map((key) => [key]) };
  if (proof?.culprit)
    return { keys: [[proof.label, knowledge.entry(proof.culprit)?.native ?? proof.culprit]] };
  const taken = await whereTaken(facts, code);
  if (taken) return { keys: taken };
  return MEMORY_KINDS.includes(outcome.diagnosis.kind)
    ? ofMemory(facts, code)
    : { keys: await whereEnded(facts, code) };
}

export async function cluesOf(facts: Facts, code: CodePlaces): Promise<Clues> {
  const { keys, places = [] } = await wordsOf(facts, code);
  const hashed = (all: Words[]) => [
    ...new Set(all.filter((words) => !words.includes(undefined)).map((words) => shortHash(...words))),
  ];
  return { keys: hashed(keys), places: hashed(places) };
}
