// What a module set can make, and what can be done with each thing.
import { isHandleOf } from '../../mutate/draft.js';
import type { Random } from '../../mutate/random.js';
import { sizeOf, type Handle, type Move, type Recipe, type Seed } from '../../mutate/slice.js';
import type { Call, Step } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import { contentsOf, holdsKind, neededFor } from '../../program/walk.js';
import type { Observation, Product } from '../../protocol/messages.js';
import { isPrivate } from '../../target/entry-names.js';
import { isCloser, isConnector, isOpener } from '../../target/entry-roles.js';

const MOST = { recipesOfType: 8, types: 400, stepsOfRecipe: 8, typesInSlice: 14, movesInSlice: 28 };

const isOpening = ({ entry, access }: Call) => access === 'call' && isOpener(entry) && !isCloser(entry);

function handleOf({ id, args }: Call, { argument, path, type }: Product): Handle | undefined {
  const holder = argument === undefined ? { id } : args[argument];
  return holder && 'id' in holder ? { id: holder.id, ...(path.length > 0 && { path }), type } : undefined;
}

/** The steps and the call, with a name for each argument that a product comes out through. */
function withOutputsBound({ steps, call }: Seed, products: Product[]): { steps: Step[]; call: Call } {
  const positions = [...new Set(products.flatMap(({ argument }) => argument ?? []))];
  const idOf = (position: number) => call.id + 1 + positions.indexOf(position);
  const args = call.args.map((arg, at): Value =>
    positions.includes(at) ? { kind: 'ref', id: idOf(at) } : arg,
  );
  const bound = { ...call, args, caught: undefined };
  const lets = positions.map((at): Step => ({ op: 'let', id: idOf(at), value: call.args[at]! }));
  return { steps: [...steps, ...lets, bound], call: bound };
}

interface Ready {
  recipe: Recipe;
  /** The entries that it calls. Only the best of each such sequence is kept. */
  key: string;
  score: number;
}

export class ObjectStore {
  private readonly recipes = new Map<string, Recipe[]>();
  private readonly ready = new Map<string, Ready[]>();
  private readonly examples = new Map<string, Step[]>();
  private readonly harm = new Map<string, number>();
  private readonly bases = new Map<string, string[]>();
  /** For a name in the declarations, the types of the results that were declared by it. */
  private readonly declaredAs = new Map<string, Set<string>>();
  private readonly doubtful = new Set<string>();
  private readonly products = new Map<string, Product[]>();
  private readonly moves = new Map<string, Move[]>();
  private readonly lending = new Map<string, Move>();
  /** For each entry, those whose smallest accepted program needs it. */
  private readonly enables = new Map<string, Set<string>>();

  /** Counts what has been learned, so that entries that were stuck can be tried again when it grows. */
  get typeCount(): number {
    return this.recipes.size - this.doubtful.size;
  }

  /** How many types have a way to be readied that was seen to work. */
  get readiedCount(): number {
    return [...this.ready.values()].filter(([best]) => best!.score > 0).length;
  }

  /** Grows with each new way to make an object, and each new entry that takes one. */
  get variety(): number {
    return [...this.recipes.values(), ...this.ready.values()].reduce(
      (sum, all) => sum + all.length,
      this.moves.size,
    );
  }

  /** The handles that the steps are known to give. */
  handlesOf(steps: Step[]): Handle[] {
    const handles: Handle[] = [];
    for (const step of steps) {
      if (step.op === 'factory') handles.push({ id: step.id, type: factoryType(step.name) });
      if (step.op !== 'call') continue;
      for (const product of this.products.get(`${step.wait} ${step.access} ${step.entry}`) ?? []) {
        const handle = handleOf(step, product);
        if (handle) handles.push(handle);
      }
    }
    return handles;
  }

  /** The type of each argument that is a handle. A number that only may be one is none. */
  argumentTypes(steps: Step[], { args }: Call): (string | undefined)[] {
    const handles = this.handlesOf(steps);
    return args.map((arg) => this.typeOf(arg, handles));
  }

  typeOf(value: Value, handles: Handle[]): string | undefined {
    const type = handles.find((handle) => value.kind === 'ref' && isHandleOf(handle, value))?.type;
    return type === undefined || this.doubtful.has(type) ? undefined : type;
  }

  /** A maker that fails without throwing gives no handle. The call is then put as it was really made. */
  withoutUnmade(steps: Step[], call: Call, scalars: Observation['scalars'] = []): Call {
    const types = scalars.length > 0 ? this.argumentTypes(steps, call) : [];
    const unmade = scalars.filter(([position, { kind }]) => {
      const type = types[position];
      return type !== undefined && !type.startsWith(`${kind} `) && !type.startsWith(factoryType(''));
    });
    const given = new Map(unmade);
    return given.size === 0 ? call : { ...call, args: call.args.map((arg, at) => given.get(at) ?? arg) };
  }

  /** It has ended a slice of another entry, in which it was only meant to prepare the way. */
  noteHarmful(entry: string): void {
    this.harm.set(entry, (this.harm.get(entry) ?? 0) + 1);
  }

  noteDeclaredName(name: string, type: string): void {
    if (this.recipes.has(type))
      this.declaredAs.set(name, (this.declaredAs.get(name) ?? new Set<string>()).add(type));
  }

  /** A constructor may accept any nonsense, and then only the package's own examples tell what makes a usable object. */
  noteExample(steps: Step[]): void {
    for (const [at, step] of steps.entries()) {
      if (step.op !== 'call' || step.args.length === 0 || this.examples.has(step.entry)) continue;
      this.examples.set(step.entry, neededFor(steps.slice(0, at + 1)));
      this.offerExample(step.entry);
    }
  }

  /** What an entry gives may be learned before its example comes, or after. */
  private offerExample(entry: string): void {
    const steps = this.examples.get(entry) ?? [];
    const handles = this.handlesOf(steps).reverse();
    const [made] = this.handlesOf(steps.slice(-1));
    if (!made || this.doubtful.has(made.type) || steps.length > MOST.stepsOfRecipe) return;
    const recipe = { steps, handles: [made, ...handles.filter(({ id }) => id !== made.id)] };
    this.keepReady(made.type, { recipe, key: entry, score: -steps.length });
  }

  addFactory(name: string): void {
    const steps: Step[] = [{ op: 'factory', id: 0, name }];
    this.recipes.set(factoryType(name), [{ steps, handles: this.handlesOf(steps) }]);
  }

  noteAccepted(seed: Seed, given: Product[], random: Random): void {
    const { call } = seed;
    const products = given.filter(({ argument = -1 }) => argument < call.args.length);
    if (
      call.self ||
      contentsOf([...seed.steps, call]).steps.some((step) => step.op === 'call' && step.id < 0)
    )
      return;
    this.addMove(seed);
    if (isOpening(call)) this.noteReady({ ...seed, steps: [...seed.steps, call] }, call.wait !== undefined);
    const key = `${call.wait} ${call.access} ${call.entry}`;
    const known = this.products.get(key) ?? [];
    this.products.set(
      key,
      [
        ...known,
        ...products.filter(
          ({ path, argument }) =>
            !known.some((other) => String(other.path) === String(path) && other.argument === argument),
        ),
      ].slice(0, 6),
    );
    const { steps, call: bound } = withOutputsBound(seed, products);
    if (steps.length > MOST.stepsOfRecipe) return;
    for (const product of products) {
      const { type, bases, doubtful } = product;
      const handle = handleOf(bound, product);
      if (!handle) continue;
      if (!this.recipes.has(type) && (doubtful ? this.doubtful.size : this.typeCount) >= MOST.types) continue;
      // Steps that a shorter recipe does without are clutter, which may even crash.
      if (steps.length > (this.recipes.get(type)?.[0]?.steps.length ?? Infinity) + 1) continue;
      const recipes = [...(this.recipes.get(type) ?? []), { steps, handles: [handle, ...seed.handles] }];
      recipes.sort((one, other) => sizeOf(one) - sizeOf(other));
      if (recipes.length > MOST.recipesOfType) recipes.splice(1 + random.below(MOST.recipesOfType), 1);
      this.recipes.set(type, recipes);
      this.bases.set(type, bases);
      if (doubtful) this.doubtful.add(type);
    }
    this.offerExample(call.entry);
  }

  /** The steps before a call that was accepted at last hold objects in a state that other calls may need too. */
  noteBreakthrough(seed: Seed): void {
    for (const step of seed.steps) {
      if (step.op === 'call')
        this.enables.set(
          step.entry,
          (this.enables.get(step.entry) ?? new Set<string>()).add(seed.call.entry),
        );
    }
    this.noteReady(seed, false);
  }

  /** Keeps `steps` as a way to ready the handles that `call` takes. Those that were seen to finish are trusted most. */
  private noteReady({ steps, handles, call }: Seed, hasFinished: boolean): void {
    if (steps.length > MOST.stepsOfRecipe || steps.some((step) => step.op === 'call' && isCloser(step.entry)))
      return;
    for (const value of [call.holder, ...call.args]) {
      const handle = value.kind === 'ref' ? handles.find((one) => isHandleOf(one, value)) : undefined;
      if (!handle) continue;
      const key = steps.flatMap((step) => (step.op === 'call' ? step.entry : [])).join();
      const score =
        (hasFinished ? 4 : 0) +
        (isConnector(call.entry) ? 2 : 0) -
        steps.length -
        (isPrivate(call.entry) ? 2 : 0);
      const recipe = { steps, handles: [handle, ...handles.filter((other) => other !== handle)] };
      this.keepReady(handle.type, { recipe, key, score });
    }
  }

  private keepReady(type: string, ready: Ready): void {
    const { key, score } = ready;
    const others = (this.ready.get(type) ?? []).filter((other) => other.key !== key || other.score >= score);
    const all = others.some((other) => other.key === key) ? others : [...others, ready];
    this.ready.set(type, all.sort((one, other) => other.score - one.score).slice(0, MOST.recipesOfType));
  }

  private addMove({ call, handles }: Seed): void {
    const refs = contentsOf([call]).values.filter((value) => value.kind === 'ref');
    const needs = refs.map((ref) => handles.find((handle) => isHandleOf(handle, ref)));
    if (call.access === 'get' || needs.includes(undefined)) return;
    const move = {
      call,
      needs: [...new Set(needs as Handle[])],
      opens: isOpener(call.entry) ? 4 : 0.1,
      closes: isCloser(call.entry) ? 4 : 0.2,
    };
    // The first is the plainest, and the latest have got furthest.
    const all = [...(this.moves.get(call.entry) ?? []), move];
    // An async call that was seen to succeed is worth more than one that was only started.
    const moves = all.some((one) => one.call.wait) ? all.filter((one) => one.call.wait) : all;
    this.moves.set(call.entry, moves.length > 4 ? moves.toSpliced(1, 1) : moves);
    const latest = moves.at(-1)!;
    if (!isCloser(call.entry) && holdsKind([latest.call], 'bytes', 'callback'))
      this.lending.set(call.entry, latest);
    else this.lending.delete(call.entry);
  }

  /** The types that are sure to be handles. */
  get types(): string[] {
    return [...this.recipes.keys()].filter((type) => !this.doubtful.has(type));
  }

  /** The plainest way to each result that may be an id. Those of the `recent` entries come first. */
  makersOfIds(recent: string[]): Recipe[] {
    const isRecent = ({ steps }: Recipe) => Number(recent.includes((steps.at(-1) as Call).entry));
    return [...this.doubtful]
      .map((type) => this.recipes.get(type)![0]!)
      .sort((one, other) => isRecent(other) - isRecent(one));
  }

  recipesOf(type: string): Recipe[] {
    return this.recipes.get(type) ?? [];
  }

  /** For each entry, the accepted call that has got furthest. */
  get latestMoves(): Move[] {
    return [...this.moves.values()].map((moves) => moves.at(-1)!);
  }

  /** Those of `latestMoves` that give the addon a buffer or a callback, which it may keep. */
  get lendingMoves(): Move[] {
    return [...this.lending.values()];
  }

  get plainestMoves(): Move[] {
    return [...this.moves.values()].map((moves) => moves[0]!);
  }

  /** The two best. */
  readyRecipesOf(type: string): Recipe[] {
    return (this.ready.get(type) ?? []).slice(0, 2).map(({ recipe }) => recipe);
  }

  /** The types whose instances have the members of `owner`. */
  receiversOf(owner: string): string[] {
    if (this.recipes.has(owner)) return [owner];
    return [...this.bases.keys()].filter((type) => this.bases.get(type)!.includes(owner));
  }

  /** A slice's share: the `wanted` types, some others, and moves on them. */
  select(names: string[], random: Random): { recipes: Record<string, Recipe[]>; moves: Move[] } {
    // A name that no object bears is that of a base class, or is known to the declarations only.
    const standIns = names.flatMap((name): [string, string][] => {
      const types = this.recipes.has(name)
        ? []
        : [...(this.declaredAs.get(name) ?? []), ...this.receiversOf(name)];
      return types.length > 0 ? [[name, random.pick(types)]] : [];
    });
    const wanted = [...new Set([...names, ...standIns.map(([, type]) => type)])];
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
      const [best, ...ready] = (this.ready.get(type) ?? []).map(({ recipe }) => recipe);
      const count = wanted.includes(type) ? 3 : 1;
      return [
        plainest!,
        ...random.some(rest, count),
        ...Array<Recipe>(best ? count : 0).fill(best!),
        ...random.some(ready, count - 1),
      ];
    };

    const isWorthIt = ([entry, [move]]: [string, Move[]]) =>
      random.chance((move!.closes > 1 ? 12 : 2) / (2 + (this.harm.get(entry) ?? 0)));
    const all = [...this.moves].filter(isWorthIt).map(([, moves]) => random.pick(moves));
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
      recipes: Object.fromEntries([
        ...types.map((type) => [type, recipesOf(type)] as const),
        ...standIns.map(([name, type]) => [name, recipesOf(type)] as const),
      ]),
      moves: [...moves].map((move) => ({
        ...move,
        opens:
          move.opens + Math.min(8, this.enables.get(move.call.entry)?.size ?? 0) * (move.closes > 1 ? 0 : 1),
      })),
    };
  }
}

export const factoryType = (name: string) => `factory ${name}`;
