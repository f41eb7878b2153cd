// What a realm can make, and what can be done with each thing.
import type { Random } from '../generate/random.js';
import type { Handle, Move, Recipe, Seed } from '../generate/slice.js';
import type { Product } from '../journal/messages.js';
import type { Step } from '../program/program.js';
import { contentsOf } from '../program/walk.js';

const MOST = { recipesOfType: 8, types: 400, stepsOfRecipe: 8, typesInSlice: 14, movesInSlice: 28 };

const OPENER = /open|init|connect|start|begin|load|prepare|setup|^set|config/i;
const CLOSER =
  /close|destroy|free|delete|dispose|release|clear|reset|end$|stop|finali[sz]e|final$|abort|shutdown|unref|commit|drop|terminate/i;

const lastPart = (entry: string) => entry.split(/[#.]/).at(-1)!;

/** By its name, it ends the use of what it is given. */
export const isCloser = (entry: string): boolean => CLOSER.test(lastPart(entry));

export class ObjectStore {
  private readonly recipes = new Map<string, Recipe[]>();
  private readonly bases = new Map<string, string[]>();
  private readonly doubtful = new Set<string>();
  private readonly products = new Map<string, Product[]>();
  private readonly moves = new Map<string, Move[]>();
  /** For each entry, those whose smallest accepted program needs it. */
  private readonly enables = new Map<string, Set<string>>();

  /** Counts what has been learned, so that entries that were stuck can be tried again when it grows. */
  get typeCount(): number {
    return this.recipes.size - this.doubtful.size;
  }

  /** The handles that the steps are known to give. */
  handlesOf(steps: Step[]): Handle[] {
    return steps.flatMap((step): Handle[] => {
      if (step.op === 'factory') return [{ id: step.id, type: factoryType(step.name) }];
      const products =
        step.op === 'call' ? this.products.get(`${step.wait} ${step.access} ${step.entry}`) : undefined;
      return (products ?? []).map(({ path, type }) => ({
        id: (step as { id: number }).id,
        ...(path.length > 0 && { path }),
        type,
      }));
    });
  }

  addFactory(name: string): void {
    const steps: Step[] = [{ op: 'factory', id: 0, name }];
    this.recipes.set(factoryType(name), [{ steps, handles: this.handlesOf(steps) }]);
  }

  noteAccepted(seed: Seed, products: Product[], random: Random): void {
    const { call } = seed;
    if (
      call.self ||
      contentsOf([...seed.steps, call]).steps.some((step) => step.op === 'call' && step.id < 0)
    )
      return;
    this.addMove(seed);
    const key = `${call.wait} ${call.access} ${call.entry}`;
    const known = this.products.get(key) ?? [];
    this.products.set(
      key,
      [
        ...known,
        ...products.filter(({ path }) => !known.some((other) => String(other.path) === String(path))),
      ].slice(0, 6),
    );
    const steps = [...seed.steps, { ...call, caught: undefined }];
    if (steps.length > MOST.stepsOfRecipe) return;
    for (const { path, type, bases, doubtful } of products) {
      if (!this.recipes.has(type) && this.recipes.size >= MOST.types) continue;
      const handle: Handle = { id: call.id, ...(path.length > 0 && { path }), type };
      const recipes = [...(this.recipes.get(type) ?? []), { steps, handles: [handle, ...seed.handles] }];
      recipes.sort((one, other) => one.steps.length - other.steps.length);
      if (recipes.length > MOST.recipesOfType) recipes.splice(1 + random.below(MOST.recipesOfType), 1);
      this.recipes.set(type, recipes);
      this.bases.set(type, bases);
      if (doubtful) this.doubtful.add(type);
    }
  }

  /** The steps before a call that was accepted at last hold objects in a state that other calls may need too. */
  noteBreakthrough({ steps, handles, call }: Seed): void {
    for (const step of steps) {
      if (step.op === 'call')
        this.enables.set(step.entry, (this.enables.get(step.entry) ?? new Set<string>()).add(call.entry));
    }
    for (const value of [call.holder, ...call.args]) {
      const handle = value.kind === 'ref' ? handles.find(({ id }) => id === value.id) : undefined;
      const recipes = handle && this.recipes.get(handle.type);
      if (
        !recipes ||
        steps.length > MOST.stepsOfRecipe ||
        steps.some((step) => step.op === 'call' && isCloser(step.entry))
      )
        continue;
      if (recipes.some((recipe) => JSON.stringify(recipe.steps) === JSON.stringify(steps))) continue;
      recipes.splice(1, recipes.length >= MOST.recipesOfType ? 1 : 0, {
        steps,
        handles: [handle, ...handles.filter((other) => other !== handle)],
      });
    }
  }

  private addMove({ call, handles }: Seed): void {
    const refs = contentsOf([call]).values.filter((value) => value.kind === 'ref');
    const needs = refs.map((ref) =>
      handles.find(({ id, path }) => id === ref.id && String(path ?? '') === String(ref.path ?? '')),
    );
    if (call.access === 'get' || needs.includes(undefined)) return;
    const name = lastPart(call.entry);
    const move = {
      call,
      needs: [...new Set(needs as Handle[])],
      opens: OPENER.test(name) ? 4 : 0.1,
      closes: CLOSER.test(name) ? 4 : 0.2,
    };
    // The first is the plainest, and the latest have got furthest.
    const moves = [...(this.moves.get(call.entry) ?? []), move];
    this.moves.set(call.entry, moves.length > 4 ? moves.toSpliced(1, 1) : moves);
  }

  /** The types whose instances have the members of `owner`. */
  receiversOf(owner: string): string[] {
    if (this.recipes.has(owner)) return [owner];
    return [...this.bases].flatMap(([type, bases]) => (bases.includes(owner) ? type : []));
  }

  /** A slice's share: the `wanted` types, some others, and moves on them. */
  select(wanted: string[], random: Random): { recipes: Record<string, Recipe[]>; moves: Move[] } {
    const others = [...this.recipes.keys()].filter((type) => !wanted.includes(type));
    const sure = random.some(
      others.filter((type) => !this.doubtful.has(type)),
      MOST.typesInSlice,
    );
    const doubtful = random.chance(0.3)
      ? random.some(
          others.filter((type) => this.doubtful.has(type)),
          2,
        )
      : [];
    const types = [...wanted.filter((type) => this.recipes.has(type)), ...sure, ...doubtful];
    const recipesOf = (type: string) => {
      const [plainest, ...rest] = this.recipes.get(type)!;
      return [plainest!, ...random.some(rest, wanted.includes(type) ? 5 : 1)];
    };

    const all = [...this.moves.values()].map((moves) => random.pick(moves));
    const usable = all.filter(({ needs }) => needs.every(({ type }) => types.includes(type)));
    const isClose = ({ needs }: Move) => needs.some(({ type }) => wanted.includes(type));
    const isKey = (move: Move) => move.needs.length > 0 && (move.opens > 1 || move.closes > 1);
    const moves = new Set([
      ...random.some(
        usable.filter((move) => isKey(move) && isClose(move)),
        MOST.movesInSlice / 2,
      ),
      ...random.some(usable.filter(isKey), 6),
      ...random.some(usable.filter(isClose), 8),
      ...random.some(usable, 4),
    ]);
    return {
      recipes: Object.fromEntries(types.map((type) => [type, recipesOf(type)])),
      moves: [...moves].map((move) => ({
        ...move,
        opens:
          move.opens + Math.min(8, this.enables.get(move.call.entry)?.size ?? 0) * (move.closes > 1 ? 0 : 1),
      })),
    };
  }
}

export const factoryType = (name: string) => `factory ${name}`;
