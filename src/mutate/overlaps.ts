// Programs that start async calls without waiting for them, as a correct program may.
import type { Call, Program, Step } from '../program/program.js';
import { unwaited } from '../program/shrink.js';
import { nextId, renumber, usedIds } from '../program/walk.js';
import type { Seed } from './slice.js';

/** Twice the threads of Node's pool, so that some run while others wait. */
const AT_ONCE = 8;

function followedBy(steps: Step[], calls: Call[]): Step[] {
  const first = nextId(steps);
  return [...steps, ...calls.map((call, at) => ({ ...unwaited(call), id: first + at, caught: true }))];
}

const times = (count: number, call: Call) => Array<Call>(count).fill(call);

/** `meanwhile` are calls on the seed's objects. Each is made while the seed's work is under way, and before more of it. */
export function overlapping({ steps, call }: Seed, meanwhile: Call[]): Program[] {
  const half = times(AT_ONCE / 2, call);
  return [times(AT_ONCE, call), ...meanwhile.map((other) => [...half, other, call])].map((calls) => ({
    steps: followedBy(steps, calls),
  }));
}

/** The seed's call on its object and on a second one from the same owner, by turns. */
export function onTwoChildren({ steps, call }: Seed): Program[] {
  const taken = usedIds([call]);
  const maker = steps.findLast(
    (step) => step.op === 'call' && taken.has(step.id) && usedIds([step]).size > 0,
  );
  if (maker?.op !== 'call') return [];
  const id = nextId([...steps, call]);
  const both = [call, renumber([call], (old) => (old === maker.id ? id : old))[0] as Call];
  return [
    {
      steps: followedBy(
        [...steps, { ...maker, id }],
        times(AT_ONCE / 2, call).flatMap(() => both),
      ),
    },
  ];
}
