import { expect, test } from 'vitest';
import { prove } from '../../src/triage/experiments/experiment.js';
import { NO_KNOWLEDGE } from '../../src/triage/experiments/knowledge.js';
import { unfitObject } from '../../src/triage/experiments/objects.js';
import { call, ref } from '../mutate/slices.js';
import { crashIn } from './imagined.js';

/** What may be said of a null read in `read(open())`, where `create` makes such objects too. */
function subjectOf(isNative, types) {
  const steps = [call(0, 'open'), call(1, 'read', ref(0))];
  const handles = [{ id: 0, type: 'Db' }];
  const seeds = [{ steps: [call(0, 'create')], call: steps[1], handles, accepted: true }];
  const knowledge = {
    ...NO_KNOWLEDGE,
    entry: () => ({ isNative, seeds, typeInPlaceOf: () => undefined }),
    handlesOf: () => handles,
    handleTypes: () => types,
    recipesOf: () => [{ steps: seeds[0].steps, handles }],
  };
  const trials = { last: steps[1], steps, current: crashIn({ steps }, { at: 0x110 }) };
  return { trials, knowledge };
}

const hypothesesOn = (...given) => [...unfitObject.hypotheses(subjectOf(...given))];

const adviceOn = (...given) => new Set(hypothesesOn(...given).map(({ advice }) => advice.cause));

test('an object is not blamed on its maker where a wrapper may have passed it as one of another type', () => {
  const blamed = new Set([expect.stringContaining('the object that `open` makes here')]);
  expect(adviceOn(true, ['Db', 'Cursor'])).toEqual(blamed);
  expect(adviceOn(false, ['Db'])).toEqual(blamed);
  expect(adviceOn(false, ['Db', 'Cursor'])).toEqual(new Set());
});

test('only another object on which the call works shows that this one is unfit', () => {
  const [{ provedBy }] = hypothesesOn(true, ['Db']);
  expect(['accepted', 'refused', 'other'].filter((result) => provedBy({ result }))).toEqual(['accepted']);
});

test.each([
  [false, unfitObject.label],
  [true, undefined],
])('another object cures a fault in async work, and waiting cures it too: %s', async (isRace, label) => {
  const subject = subjectOf(true, ['Db']);
  subject.trials.current.outcome.exit.phase = 'async';
  subject.trials.try = async (steps) => {
    const isCured =
      !steps.some(({ entry }) => entry === 'open') || (isRace && steps.every(({ wait }) => wait));
    return { result: isCured ? 'accepted' : 'same' };
  };
  expect((await prove([unfitObject], subject))?.label).toBe(label);
});
