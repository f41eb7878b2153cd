import { expect, test } from 'vitest';
import { Triggers } from '../../../src/search/learn/triggers.js';

function times(count: number, work: () => void): void {
  for (let done = 0; done < count; done++) work();
}

function afterCrashes(): Triggers {
  const triggers = new Triggers();
  times(10, () => {
    triggers.noteGood(['count 1', '0 number']);
    triggers.noteBad(['count 1', '0 string']);
  });
  return triggers;
}

test('avoids what the crashes have in common, and not what survivors have too', () => {
  expect(afterCrashes().list()).toEqual(['0 string']);
});

test('does not blame what stands beside a known trigger', () => {
  const triggers = afterCrashes();
  times(50, () => triggers.noteBad(['1 null', '0 string']));
  expect(triggers.list()).toEqual(['0 string']);
});

test('learns a second trigger behind the first', () => {
  const triggers = afterCrashes();
  times(10, () => triggers.noteBad(['count 1', '0 bytes']));
  expect(triggers.list()).toEqual(['0 string', '0 bytes']);
});

test('pardons a feature that turns out to be harmless', () => {
  const triggers = afterCrashes();
  times(100, () => triggers.noteGood(['0 string']));
  expect(triggers.list()).toEqual([]);
});

test('one dear outcome is enough', () => {
  const triggers = new Triggers();
  triggers.noteBad(['0 number huge'], 10);
  expect(triggers.list()).toEqual(['0 number huge']);
});

test('a trigger is learned however many features came before it', () => {
  const triggers = new Triggers();
  for (let at = 0; at < 5000; at++) triggers.noteGood([`after only ${at}`]);
  for (let at = 0; at < 20; at++) triggers.noteBad(['0 string']);
  expect(triggers.list()).toEqual(['0 string']);
});
