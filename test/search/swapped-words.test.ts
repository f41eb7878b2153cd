import { expect, test } from 'vitest';
import { printExcerpt } from '../../src/program/script.js';
import { stringValue } from '../../src/program/value.js';
import { SwappedWords } from '../../src/search/seeds/swapped-words.js';
import { call, exported } from '../mutate/slices.js';
import { stateOf } from './states.js';

function proposed(compared: string[][], ...texts: string[]) {
  const [proposer, state] = [new SwappedWords(), stateOf(exported('f'))];
  for (const words of compared) state.alternatives.add(words);
  const seed = {
    steps: [],
    handles: [],
    call: call(0, 'f', ...texts.map(stringValue)),
    accepted: true,
    weight: 1,
  };
  proposer.onAccepted(state, seed);
  proposer.onAccepted(state, seed);
  return [...proposer.propose(state)].map((program) => /addon\.f\((.*?)\)/.exec(printExcerpt(program))?.[1]);
}

test('a keyword is swapped once for each that was compared with beside it, marks and all', () => {
  expect(proposed([['{year}', '{yea', '{day}'], ['other']], 'on {year}.')).toEqual(["'on {day}.'"]);
});

test('places take turns', () => {
  const swaps = proposed(
    [
      ['red', 'green', 'blue'],
      ['fast', 'slow'],
    ],
    'red',
    'fast',
  );
  expect(swaps).toEqual(["'green', 'fast'", "'red', 'slow'", "'blue', 'fast'"]);
});
