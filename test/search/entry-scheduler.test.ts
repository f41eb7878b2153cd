import { expect, test } from 'vitest';
import type { SurfaceState } from '../../src/search/surface-state.js';
import { EntryScheduler } from '../../src/search/entry-scheduler.js';
import { EntryState } from '../../src/search/entry-state.js';
import type { Selection } from '../../src/target/select.js';
import { exported } from '../mutate/slices.js';

function state(name: string, role: Selection['role'] = 'fuzz'): EntryState {
  const entry = exported(name, name.includes('#') ? { kind: 'method', owner: name.split('#')[0] } : {});
  const settings = { timeoutMs: 1000, unsafe: false, samples: [] };
  return Object.assign(new EntryState({ entry, role, settings, skipped: null, hidden: false }, false, true), {
    accepted: 1,
  });
}

function schedule(...entries: EntryState[]) {
  const surface = {
    name: 'native',
    objects: { typeCount: 0, readiedCount: 0 },
    receiversOf: () => ['Db'],
  } as unknown as SurfaceState;
  const scheduler = new EntryScheduler();
  scheduler.add(surface, entries);
  const run = (count: number, costOf?: (name: string) => number, isNews?: (name: string) => boolean) =>
    Array.from({ length: count }, () => {
      const turn = scheduler.next()!;
      const { name } = turn.state.entry;
      turn.state.calls += 100;
      scheduler.beginSlice(turn, 1)(costOf?.(name) ?? 1, Number(isNews?.(name) ?? false));
      return name;
    });
  return { scheduler, surface, run };
}

const countOf = (names: string[], name: string) => names.filter((other) => other === name).length;

test('sweeps every entry before any gets a second turn, makers before members', () => {
  const { scheduler, run } = schedule(state('Db#get'), state('Db'), state('version'));
  expect(scheduler.isSweeping).toBe(true);
  expect(
    run(
      3,
      () => 0,
      () => true,
    ),
  ).toEqual(['Db', 'version', 'Db#get']);
  expect(scheduler.isSweeping).toBe(false);
});

test('an entry that is found late goes next, and then takes only its share', () => {
  const { scheduler, surface, run } = schedule(state('a'), state('b'));
  run(2000);
  scheduler.add(surface, [state('late')]);
  const names = run(2000);
  expect(names[0]).toBe('late');
  expect(countOf(names, 'a')).toBeGreaterThan(500);
});

test('shares time, not turns', () => {
  const names = schedule(state('slow'), state('quick')).run(5000, (name) => (name === 'slow' ? 10 : 1));
  expect((10 * countOf(names, 'slow')) / countOf(names, 'quick')).toBeGreaterThan(0.7);
  expect((10 * countOf(names, 'slow')) / countOf(names, 'quick')).toBeLessThan(1.4);
});

test('progress earns more, and an entry without gain is never dropped', () => {
  const names = schedule(state('rich'), state('idle'))
    .run(4000, undefined, (name) => name === 'rich')
    .slice(2000);
  expect(countOf(names, 'rich')).toBeGreaterThan(2 * countOf(names, 'idle'));
  expect(countOf(names, 'idle')).toBeGreaterThan(0);
});

test('a second executor turns to another entry that is due, while the first is at work', () => {
  const { scheduler, run } = schedule(state('a'), state('b'));
  run(10);
  const first = scheduler.next()!;
  scheduler.beginSlice(first, 12);
  expect(scheduler.next()).not.toBe(first);
});

test('a skipped entry is never called, and a helper only while it is of use', () => {
  const others = () => [state('skipped', 'never'), state('open', 'helper')];
  expect(new Set(schedule(state('add'), ...others()).run(200))).toEqual(new Set(['add']));
  const names = schedule(state('Db#get'), ...others()).run(2000);
  expect(new Set(names)).toEqual(new Set(['Db#get', 'open']));
  expect(names.slice(1000)).not.toContain('open');
  expect(schedule(state('skipped', 'never')).scheduler.next()).toBeUndefined();
});

test('an entry of pure JavaScript gets little time, but only where native calls can be seen', () => {
  const turnsOfHelper = (natives: string[]) => {
    const wrapper = state('wrapper');
    wrapper.callsNative = natives.length > 0;
    const { surface, run } = schedule(wrapper, state('helper'));
    Object.assign(surface, { name: 'public', callsNatives: natives.length > 0 });
    return countOf(run(1000), 'helper');
  };
  expect(turnsOfHelper(['parse'])).toBeLessThan(50);
  expect(turnsOfHelper([])).toBeGreaterThan(400);
});

test('of two entries that both gain, the one that gains more blocks for its time gets more', () => {
  const { scheduler } = schedule(state('parser'), state('getter'));
  const names = Array.from({ length: 1000 }, () => {
    const turn = scheduler.next()!;
    scheduler.beginSlice(turn, 10)(10, turn.state.entry.name === 'parser' ? 100 : 1);
    return turn.state.entry.name;
  });
  expect(countOf(names, 'parser')).toBeGreaterThan(2 * countOf(names, 'getter'));
});

test('an entry that keeps crashing with nothing new gets little', () => {
  const names = schedule(Object.assign(state('broken'), { crashesInRow: 8 }), state('idle')).run(2000);
  expect(countOf(names, 'idle')).toBeGreaterThan(5 * countOf(names, 'broken'));
});

test('a small public surface gets half of the time, even while new types keep freeing a large native one', () => {
  const stuck = Array.from({ length: 50 }, (_, at) => Object.assign(state(`raw${at}`), { accepted: 0 }));
  const { scheduler, surface, run } = schedule(...stuck);
  scheduler.add({ ...surface, name: 'public', objects: { typeCount: 0 } } as SurfaceState, [state('parse')]);
  const names = Array.from({ length: 100 }, (_, typeCount) => {
    Object.assign(surface.objects, { typeCount });
    return run(20);
  }).flat();
  expect(countOf(names, 'parse')).toBeGreaterThanOrEqual(names.length / 2 - 1);
});

test('half of the time goes to the one entry that gains, among many that do not', () => {
  const { run } = schedule(...Array.from({ length: 50 }, (_, at) => state(`f${at}`)));
  const names = run(4000, undefined, (name) => name === 'f7').slice(2000);
  expect(countOf(names, 'f7') / names.length).toBeCloseTo(0.45, 1);
  expect(new Set(names.slice(-200)).size).toBe(50);
});

test('each death of a lane halves its time', () => {
  const { scheduler } = schedule(Object.assign(state('broken'), { loopDeaths: 3 }), state('sound'));
  const [[, broken], [, sound]] = scheduler.lanes.due(() => true, 90, 1);
  expect([broken, sound]).toEqual([10, 80]);
});

test("a replay gives an entry's next programs to no executor while another runs its last", () => {
  const busy = state('busy');
  const { scheduler } = schedule(busy);
  const end = scheduler.beginSlice(scheduler.nextWithPrograms()!, 1);
  busy.queued.push({ steps: [] });
  expect(scheduler.nextWithPrograms()).toBeUndefined();
  end(1, 0);
  expect(scheduler.nextWithPrograms()?.state).toBe(busy);
});

test('the sweep comes last to members that have no receiver', () => {
  const { surface, run } = schedule(state('Rare#get'), state('Db#get'));
  Object.assign(surface, { receiversOf: ({ entry }: EntryState) => (entry.owner === 'Db' ? ['Db'] : []) });
  expect(run(2)).toEqual(['Db#get', 'Rare#get']);
});

test('entries that are hurried again and again take turns', () => {
  const all = ['init', 'load', 'launch'].map((name) => state(name));
  for (const { cuda } of all) cuda.hasReached = true;
  const { surface, run } = schedule(...all);
  const names = Array.from({ length: 30 }, (_, typeCount) => {
    Object.assign(surface.objects, { typeCount });
    return run(1);
  }).flat();
  expect(countOf(names, 'launch')).toBe(10);
});
