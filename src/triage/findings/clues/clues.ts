// The code that a finding may share with the other symptoms of its mistake. src/report/causes.ts joins by it.
import { MEMORY_KINDS } from '../../../detect/crash/memory-kinds.js';
import type { Clues } from '../../../report/report.js';
import { shortHash } from '../../../support/short-hash.js';
import type { Facts } from '../facts.js';
import { cudaKeys } from '../on-cuda.js';
import type { CodePlaces } from './code-places.js';
import { isUnfollowed, whereEnded } from './ended.js';
import { ofMemory } from './memory.js';
import { beforeOpening, whereTaken } from './taken.js';
import { stackOf, type Worded, type Words } from './words.js';

/** Checks by which a helper ends the process for whichever caller. */
const CHECKS = ['assertion', 'abort', 'trap', 'illegal-instruction', 'exit'];

async function wordsOf(facts: Facts, code: CodePlaces): Promise<Worded> {
  const { proof, knowledge, outcome } = facts;
  const { kind } = outcome.diagnosis;
  const onCuda = cudaKeys(facts);
  if (onCuda.length > 0) return { keys: onCuda.map((key) => [key]) };
  if (proof?.culprit)
    return { keys: [[proof.label, knowledge.entry(proof.culprit)?.native ?? proof.culprit]] };
  const taken = await whereTaken(facts, code);
  if (taken) return taken;
  // A helper that does nothing but make one may well hand it to its caller.
  if (isUnfollowed(facts))
    return {
      keys: await whereEnded(facts, code),
      via: await code.hander(stackOf(facts, 'allocated'), false),
    };
  const isOfMemory = MEMORY_KINDS.includes(kind);
  const isHanded = isOfMemory || kind === 'arithmetic' || CHECKS.includes(kind);
  const via = isHanded ? await code.hander(stackOf(facts), CHECKS.includes(kind)) : undefined;
  const own = isOfMemory ? await ofMemory(facts, code) : { keys: await whereEnded(facts, code) };
  const unopened = own.keys.length > 0 && (await beforeOpening(facts, code));
  // Each function could check for itself, so a baseline accepts none but its own.
  return unopened
    ? { ...own, keys: [...own.keys, unopened], via: via || (await code.struck(stackOf(facts))) }
    : { ...own, via };
}

export async function cluesOf(facts: Facts, code: CodePlaces): Promise<Clues> {
  const { keys, places = [], via } = await wordsOf(facts, code);
  const hashed = (all: Words[]) => [
    ...new Set(all.filter((words) => !words.includes(undefined)).map((words) => shortHash(...words))),
  ];
  return {
    keys: hashed(keys),
    places: hashed(places),
    ...(via && { via: shortHash(via) }),
    ...(facts.review?.state?.isCheckedElsewhere && { isOwn: true }),
  };
}
