// Programs that let go of what a correct program may let go of, and go on with the rest.
import { GUARDED, type Call, type Program, type Step } from '../program/program.js';
import { unwaited } from '../program/shrink.js';
import { contentsOf, usedIds } from '../program/walk.js';

const dropping = (ids: number[]): Step[] => [
  ...ids.map((target): Step => ({ op: 'drop', target })),
  { op: 'gc' },
];

/** Each alone, and then all together. */
const choicesOf = (ids: number[]): number[][] => (ids.length > 1 ? [...ids.map((id) => [id]), ids] : [ids]);

/** The async call is left pending while what it takes is collected, or what that was made from. */
export function outliving(steps: Step[], call: Call): Program[] {
  const pending = unwaited(call);
  return choicesOf([...usedIds([...steps, pending])]).map((ids) => ({
    steps: [...steps, { op: 'stall' }, pending, ...dropping(ids)],
    watch: GUARDED,
  }));
}

/** The call comes after a collection of the owners of what it takes, and of the buffers and callbacks that those were given. */
export function afterCollection(steps: Step[], call: Call): Program[] {
  const needed = usedIds([call]);
  const others = [...usedIds(steps)].filter((id) => !needed.has(id));
  const lends = contentsOf(steps).values.some(({ kind }) => kind === 'bytes' || kind === 'callback');
  if (others.length === 0 && !lends) return [];
  return choicesOf(others).map((ids) => ({ steps: [...steps, ...dropping(ids), call], watch: GUARDED }));
}
