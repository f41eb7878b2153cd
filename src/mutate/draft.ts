import type { Step } from '../program/program.js';
import type { Value } from '../program/value.js';
import { nextId, rewriteCall, shiftIds } from '../program/walk.js';
import { Random } from './random.js';
import type { Brief, Handle, Move, Recipe } from './slice.js';

const MOST_STEPS = 14;
const NOTHING: never[] = [];

export const isNumericType = (type: string): boolean => /^(number|bigint) /.test(type);

export const refTo = ({ id, path }: Handle): Value =>
  path?.length ? { kind: 'ref', id, path } : { kind: 'ref', id };

export const isHandleOf = (handle: Handle, ref: Value & { kind: 'ref' }) =>
  handle.id === ref.id && String(handle.path ?? '') === String(ref.path ?? '');

/** The move's call with another handle for each that it needs. Undefined if one has none. */
export function onHandles(
  { call, needs }: Pick<Move, 'call' | 'needs'>,
  handleFor: (need: Handle) => Handle | undefined,
): Move['call'] | undefined {
  if (!needs.every(handleFor)) return undefined;
  return rewriteCall(call, {
    value(value) {
      const need = value.kind === 'ref' ? needs.find((handle) => isHandleOf(handle, value)) : undefined;
      return need ? refTo(handleFor(need)!) : value;
    },
  });
}

/** The program being put together: the steps before its focus, and the handles that they give. */
export class Draft {
  readonly random = new Random();
  readonly types: string[];
  /** The types whose handles are numbers or bigints. */
  readonly numericTypes: string[];
  /** The types of the texts that calls return, which may be ids. */
  readonly textTypes: string[];
  index = 0;
  /** Never changed in place, so that a seed's own lists can stand here. */
  steps: Step[] = NOTHING;
  handles: Handle[] = NOTHING;
  /** The arguments beside the value that is being made. */
  neighbours: Value[] = NOTHING;
  private depth = 0;

  constructor(readonly brief: Brief) {
    this.types = Object.keys(brief.recipes);
    this.numericTypes = this.types.filter(isNumericType);
    this.textTypes = this.types.filter((type) => type.startsWith('string from '));
  }

  restart(start?: Recipe): void {
    this.steps = start?.steps ?? NOTHING;
    this.handles = start?.handles ?? NOTHING;
    this.neighbours = NOTHING;
  }

  /** True now and then, and ever more rarely as the slice goes on: for what costs milliseconds. */
  rarely(perHundred: number): boolean {
    return this.random.chance(perHundred / Math.max(100, this.index));
  }

  get hasRoom(): boolean {
    return this.steps.length < MOST_STEPS;
  }

  get nextId(): number {
    return nextId(this.steps);
  }

  add(step: Step): void {
    this.steps = [...this.steps, step];
  }

  /** Gives the value a name, so that several steps can use it. */
  bind(value: Value): Value & { kind: 'ref' } {
    const id = this.nextId;
    this.add({ op: 'let', id, value });
    return { kind: 'ref', id };
  }

  handleOf(value: Value): Handle | undefined {
    return value.kind === 'ref' ? this.handles.find((handle) => isHandleOf(handle, value)) : undefined;
  }

  /** A handle of this type: with the chance `reuse`, one that the program already has. */
  obtain(type: string, reuse = 0.8): Handle | undefined {
    const { random } = this;
    const present = this.handles.filter((handle) => handle.type === type);
    const recipes = Object.hasOwn(this.brief.recipes, type) ? this.brief.recipes[type] : undefined;
    if (present.length > 0 && (!recipes || !this.hasRoom || random.chance(reuse)))
      return random.pick(present);
    if (!recipes || !this.hasRoom) return undefined;
    // The first is the plainest.
    const recipe = random.chance(0.15) ? recipes[0]! : random.pick(recipes);
    const shift = this.nextId;
    const made = recipe.handles.map((handle) => ({ ...handle, id: handle.id + shift }));
    this.steps = [...this.steps, ...shiftIds(recipe.steps, shift)];
    this.handles = [...this.handles, ...made];
    // It may be what the object was made from that has to be opened.
    const opened = this.depth === 0 && random.chance(0.2) ? random.pick(made) : undefined;
    if (opened) this.play(this.moveFor(opened, 'opens'), opened);
    return made[0];
  }

  moveFor(handle: Handle, purpose: 'opens' | 'closes' | 'any'): Move | undefined {
    const moves = this.brief.moves.filter(({ needs }) => needs.some(({ type }) => type === handle.type));
    const weights = moves.map((move) => ({ move, weight: purpose === 'any' ? 1 : move[purpose] }));
    return this.random.weighted(weights)?.move;
  }

  /** The move's call on handles of this program, with `preferred` for the first of its type. */
  adapt(move: Move, preferred?: Handle): Move['call'] | undefined {
    const chosen = new Map<Handle, Handle | undefined>();
    const first = move.needs.find(({ type }) => type === preferred?.type);
    this.depth++;
    for (const need of move.needs) chosen.set(need, need === first ? preferred : this.obtain(need.type, 1));
    this.depth--;
    return onHandles(move, (need) => chosen.get(need));
  }

  play(move: Move | undefined, preferred?: Handle): void {
    const call = move && this.hasRoom ? this.adapt(move, preferred) : undefined;
    if (call) this.add({ ...call, id: this.nextId, caught: true });
  }
}
