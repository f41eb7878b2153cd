// What a finding may have in common with the other symptoms of its mistake. src/report/causes.ts joins by it.
import { frameName, PAST_HELPERS } from '../crash/crash-log.js';
import { MEMORY_KINDS } from '../crash/memory-kinds.js';
import { isThroughUnsetPointer } from '../crash/recognisers/signals.js';
import { callsOf } from '../program/program.js';
import { callsForEffect, rewriteSteps } from '../program/walk.js';
import { blamedFrame, isLibraryFile, isLibraryFrame } from '../report/frames.js';
import type { Clues } from '../report/report.js';
import { omit } from '../support/omit.js';
import { shortHash } from '../support/short-hash.js';
import { failedQuestion } from '../triage/misuse.js';
import { isWild } from '../triage/review/trials.js';
import { eventsOf, isThrow, isThrowIntoTerminated, mayBeForeign, type Facts } from './facts.js';
import { cudaKeys } from './on-cuda.js';

const FOREIGN = 'foreign object';
/** Their `cause` holds only what they print, which many mistakes print alike. */
const KNOWN_BY_SITE = ['assertion', 'panic', 'fatal-error', 'uncaught-exception', 'exit'];

const nativeBehind = (entry: string, { knowledge }: Facts) => knowledge.entry(entry)?.native ?? entry;
const afterCall = (entry: string, facts: Facts) => `after ${nativeBehind(entry, facts)}`;
const halfMade = (maker: string, facts: Facts) => `unready ${nativeBehind(maker, facts)}`;

/** The first line that the addon's maintainer wrote, where names tell it from the lines of a library. */
function ownLine({ frames }: Facts): string | undefined {
  const frame = blamedFrame(frames);
  if (!frame?.function || isLibraryFrame(frame)) return undefined;
  if (frame.file) return `${frame.file}:${frame.line}`;
  // The instances of a template are one piece of source.
  return frame.function.endsWith('>') ? frame.function.replace(/(?<=\w)<[^<>]*>$/, '') : frameName(frame);
}

/** The first of the lines through which it recurses, which all instances of a template share. */
function recursionOf({ frames }: Facts): string | undefined {
  const lines = frames.flatMap((frame) =>
    frame.file && !isLibraryFrame(frame) ? `${frame.file}:${frame.line}` : [],
  );
  const [line] = lines.filter((one, at) => lines.indexOf(one) < at).sort();
  return line && `recursion ${line}`;
}

function placesOf(facts: Facts): string[] {
  const { outcome, native } = facts;
  const { kind, site, cause, message } = outcome.diagnosis;
  if (kind === 'hang' || kind === 'unwired') return [`${site} ${native}`];
  const isPlaced = !['segfault', 'heap-corruption'].includes(site);
  if (isWild(outcome) || !isPlaced || kind === 'stack-smashing') {
    // A smashed stack or heap leaves no place, and all that is known is which call it was.
    return [...(isPlaced ? [cause] : []), `damage in ${native}`];
  }
  if (kind === 'stack-overflow') return [recursionOf(facts) ?? cause];
  if (!KNOWN_BY_SITE.includes(kind)) return [cause];
  const file = /\(([^()]+):\d+\)$/.exec(message)?.[1];
  const hasOwnLine = file !== undefined && !isLibraryFile(file) && site !== cause;
  const line = hasOwnLine ? undefined : ownLine(facts);
  return [line ? `${kind} ${line}` : site];
}

function stackKey(title: string, { outcome }: Facts): string[] {
  const frames = outcome.exit.record?.stacks?.[title]?.slice(0, PAST_HELPERS) ?? [];
  return frames.length > 0 ? [`${title} ${frames.map(frameName).join(' ')}`] : [];
}

/** What a guard knows of the memory that was touched. */
function blockKeys(facts: Facts, place: string): string[] {
  const { outcome, review } = facts;
  const { record } = outcome.exit;
  if (isThroughUnsetPointer(record)) return [`unset ${place}`];
  const allocated = stackKey('allocated', facts);
  switch (outcome.diagnosis.kind) {
    case 'use-after-free':
    case 'double-free':
      return [...stackKey('freed', facts), ...allocated];
    case 'data-race':
      // Either access may be the later one, and one lock guards all of a block.
      return [`race ${place}`, ...allocated];
    case 'heap-overrun': {
      // Where an argument decides, each function lacks a check of its own.
      const isOfBlock = review?.telling.length === 0 && callsOf(facts.program).at(-1)?.args.length === 0;
      return [`overrun ${place} ${allocated.join()}`, ...(isOfBlock ? allocated : [])];
    }
    case 'buffer-overrun':
      return [`overrun ${place} ${record?.facts?.argument}`];
    default:
      return [];
  }
}

function keysOf(facts: Facts, place: string): string[] {
  const { review, native, program, outcome } = facts;
  const reason = review?.reason;
  const onCuda = cudaKeys(facts);
  if (onCuda.length > 0) return onCuda;
  switch (reason?.type) {
    case 'without new':
      return [`without new ${native}`];
    case 'foreign receiver':
      // A wrapper hands a handle out of its `this` to the binary, as an argument.
      return [facts.knowledge.entry(outcome.run.entry ?? '')?.isNative === false ? FOREIGN : reason.type];
    case 'foreign object':
      return [FOREIGN];
    case 'wrong type':
      return [`type at ${place}`, `type ${native} ${reason.path.join('.')}`];
    case 'half-made':
      return [halfMade(reason.maker, facts)];
    case 'after call':
      return [afterCall(reason.entry, facts), ...blockKeys(facts, place)];
    case 'left behind':
      return [`left by ${nativeBehind(reason.call, facts)}`];
    case 'mid-call':
      return [`mid-call ${native}`, ...stackKey('freed', facts)];
    case 'collected':
      return [...stackKey('freed', facts), ...stackKey('allocated', facts), `collected ${native}`];
    case 'not text':
      return [reason.type];
    case 'short buffer': {
      const argument = outcome.exit.record?.facts?.argument;
      return argument === undefined ? [] : [`overrun ${place} ${argument}`, `short ${native} ${argument}`];
    }
    case undefined:
      if (isThrowIntoTerminated(facts)) return ['throw into a terminated worker'];
      if (program.misuse === 'raw address') return [`address ${native}`];
      return program.misuse === FOREIGN && !review ? [FOREIGN] : blockKeys(facts, place);
  }
}

/** A check that fails in the same way in many functions lies in code that they share. */
function sharedCheck(facts: Facts): string[] {
  const { diagnosis, exit } = facts.outcome;
  if (!MEMORY_KINDS.includes(diagnosis.kind) || exit.phase !== 'call') return [];
  const events = eventsOf(facts);
  const throwing = events.findIndex(isThrow);
  const failed = events[throwing - 1] ?? failedQuestion(events);
  const thrown = events[throwing]?.thrown;
  // A binding layer throws an object, from a place that all of an addon's functions share.
  if (failed?.status) return thrown === '' ? [] : [`${failed.call} ${thrown ?? failed.answer}`];
  const last = events.at(-1);
  const offset = diagnosis.nearNull && exit.record?.address;
  return offset && Array.isArray(last?.place) ? [`null ${offset} after ${last.call}`] : [];
}

/** A fault of memory in a member that was used on its class's prototype, or on some other object. */
function lacksOwnReceiver({ program, outcome }: Facts): boolean {
  const last = callsOf(program).at(-1);
  const isElsewhere = last?.entry.includes('#') && (last.self !== undefined || last.holder.kind === 'export');
  return isElsewhere === true && MEMORY_KINDS.includes(outcome.diagnosis.kind);
}

/** No trial can judge a result, but shrinking has left only the earlier calls that it needs. */
function afterNeededCall(facts: Facts): string[] {
  const { program, outcome } = facts;
  if (outcome.diagnosis.kind !== 'uninitialised') return [];
  const last = callsOf(program).at(-1);
  const needed = callsForEffect(program.steps).findLast((call) => call !== last);
  return needed ? [afterCall(needed.entry, facts)] : [];
}

function habitsOf(facts: Facts): string[] {
  const { review, program, outcome } = facts;
  if (cudaKeys(facts).length > 0) return [];
  if (review?.reason) return review.reason.type === 'wrong type' ? sharedCheck(facts) : [];
  const [maker, ...users] = callsOf(program);
  const { kind, nearNull } = outcome.diagnosis;
  const isFresh =
    maker &&
    users.length > 0 &&
    (review ? review.needs.length + review.telling.length === 0 : users.length === 1) &&
    (nearNull === true ||
      ['assertion', 'panic'].includes(kind) ||
      isThroughUnsetPointer(outcome.exit.record));
  const foreign = mayBeForeign(facts) ? [FOREIGN] : lacksOwnReceiver(facts) ? ['foreign receiver'] : [];
  const made = isFresh ? [halfMade(maker.entry, facts)] : [];
  return [...sharedCheck(facts), ...foreign, ...made, ...afterNeededCall(facts)];
}

export function cluesOf(facts: Facts): Clues {
  const places = placesOf(facts);
  const steps = rewriteSteps(facts.program.steps, {
    step: (step) => (step.op === 'call' ? omit(step, 'caught') : step),
  });
  const hashed = (texts: string[]) => texts.map((text) => shortHash(text));
  return {
    keys: hashed(keysOf(facts, places[0]!)),
    habits: hashed(habitsOf(facts)),
    places: hashed(places),
    script: shortHash(steps, facts.program.ending, facts.program.workers, facts.program.watch?.check),
  };
}
