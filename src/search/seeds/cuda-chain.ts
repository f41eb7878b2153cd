// Puts together one program of CUDA calls, in which each argument fits the role that it was seen to have.
import { refTo, type Draft } from '../../mutate/draft.js';
import { KERNELS, KERNELS_AS_C, KERNELS_AS_PTX } from '../../mutate/kernels.js';
import type { Example, Flow } from '../learn/cuda-calls.js';
import { changePlace, ELEMENT, placesOf, type Path } from '../../program/places.js';
import type { Call, Step } from '../../program/program.js';
import { numberValue, stringValue, UNDEFINED, type Value } from '../../program/value.js';
import { neededFor, shiftIds } from '../../program/walk.js';
import { groupBy } from '../../report/digest.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';

/** The size of each allocation and buffer, so that counts and shapes can be related to it. */
export const BYTES = 256;

const NUMBERS: Record<string, number[]> = {
  flags: [0],
  device: [0],
  shared: [0],
  offset: [0, 4],
  size: [BYTES],
  // It may count words.
  count: [BYTES / 4, BYTES / 4, BYTES],
  extent: [1, 4, 8],
  grid: [1, 2],
  block: [1, 4, 8],
};
export const HANDLES = [
  'context',
  'module',
  'library',
  'function',
  'program',
  'stream',
  'event',
  'graph',
  'graph-exec',
  'resource',
];
const ALLOCATES = /^(cudaMalloc|cuMemAlloc|cudaHostAlloc|cuMemHostAlloc)/;

export const bufferOf = (length: number): Value => ({ kind: 'bytes', view: 'Buffer', length, fill: '' });

/** The number as a bigint if that is what stood there. */
export const numberLike = (old: Value, number: number): Value =>
  old.kind === 'bigint' ? { kind: 'bigint', value: String(number) } : numberValue(number);

export function textLike(old: Value, text: string): Value {
  if (old.kind !== 'bytes') return stringValue(text);
  const content = Buffer.from(`${text}\0`);
  return {
    kind: 'bytes',
    view: old.view === 'ArrayBuffer' ? old.view : 'Buffer',
    length: content.length,
    fill: content.toString('hex'),
  };
}

export const valueAt = (args: Value[], path: Path): Value =>
  placesOf(args).find((place) => String(place.path) === String(path))?.value ?? UNDEFINED;

export class CudaChain {
  private readonly kernel: string;
  /** A module of this program is loaded from what NVRTC made. */
  hasCompiled = false;

  constructor(
    readonly draft: Draft,
    private readonly surface: SurfaceState,
    private readonly wantsCompiled: boolean,
  ) {
    draft.restart();
    this.kernel = draft.random.chance(0.5) ? KERNELS.idle : KERNELS.fill;
  }

  /** The types whose values can have this role. Memory may also come as an object whose maker allocated it. */
  typesFor(role: string): string[] {
    const { objects, entries } = this.surface;
    const kinds = role === 'address' ? ['device-pointer', 'memory'] : [role];
    return objects.types.filter((type) => {
      const [, kind] = /^(?:number|bigint|string|bytes) (\S+)$/.exec(type) ?? [];
      if (kind !== undefined || role !== 'address') return kinds.includes(kind ?? '');
      const maker = objects.recipesOf(type)[0]?.steps.at(-1);
      const succeeded = maker?.op === 'call' ? entries.get(maker.entry)?.cuda.succeeded : undefined;
      return [...(succeeded ?? [])].some((name) => ALLOCATES.test(name));
    });
  }

  /** Adds the steps that make a value of this type. */
  make(type: string | undefined): Value | undefined {
    const [recipe] = this.surface.objects.recipesOf(type ?? '');
    if (!recipe || !this.draft.hasRoom) return undefined;
    const loads = recipe.steps.some((step) => this.flowsOf(step).some(({ role }) => role === 'image'));
    const image = loads ? this.compiled() : undefined;
    const shift = this.draft.nextId;
    for (const step of shiftIds(recipe.steps, shift))
      this.draft.add(step.op === 'call' ? this.refitted(step, image) : step);
    const [handle] = recipe.handles;
    return refTo({ ...handle!, id: handle!.id + shift });
  }

  /** Adds what the example needs, and gives its call with a fitting value in each role. `given` overrides some. */
  callOf(state: EntryState, { steps, call }: Example, given: Record<string, Value> = {}): Call {
    const { draft } = this;
    // A number may have matched a parameter by chance, which a handle cannot.
    const chosen = [...groupBy(state.cuda.flows, ({ path }) => String(path)).values()].map(
      (same) =>
        same.find(({ role }) => role === 'address' || HANDLES.includes(role)) ?? draft.random.pick(same),
    );
    const list = state.cuda.hasRole('function') ? this.listPlace(state, call) : undefined;
    // An argument that may be a number or a list of them is taken as the list.
    const flows = chosen.filter(
      ({ path }) =>
        path[0] !== list?.[0] &&
        !(path.length === 1 && chosen.some((other) => String(other.path) === String([...path, ELEMENT]))),
    );
    const values = flows.flatMap(({ path, role }): [Path, Value][] => {
      const value = given[role] ?? this.valueFor(role, valueAt(call.args, path), state);
      return value ? [[path, value]] : [];
    });
    if (list) values.push([list, this.kernelArguments()]);

    const changed = (args: Value[], pick: (value: Value) => Value) =>
      values.reduce((all, [path, value]) => changePlace(all, path, () => pick(value)), args);
    const kept = neededFor([...steps, { ...call, args: changed(call.args, () => UNDEFINED) }]);
    const shifted = shiftIds(kept, draft.nextId).map((step) =>
      step.op === 'call' ? this.refitted(step) : step,
    );
    for (const step of shifted.slice(0, -1)) draft.add(step);
    const own = shifted.at(-1) as Call;
    const args = changed(own.args, (value) => value).map((arg, position) => {
      const isShape = flows.some(
        ({ path, role }) => String(path) === String([position, ELEMENT]) && ['grid', 'block'].includes(role),
      );
      return isShape && arg.kind === 'array' ? { ...arg, items: Array<Value>(3).fill(arg.items[0]!) } : arg;
    });
    return { ...own, id: draft.nextId, args, caught: true };
  }

  /** Adds a call of an entry that passes `value`, in this role, to a function of that name. False if there is none. */
  passTo(name: RegExp, role: string, value: Value): boolean {
    const state = [...this.surface.entries.values()].find(
      ({ cuda }) => cuda.example && cuda.flows.some((flow) => flow.role === role && name.test(flow.call)),
    );
    if (state) this.draft.add(this.callOf(state, state.cuda.example!, { [role]: value }));
    return state !== undefined;
  }

  compile(program: Value): void {
    this.passTo(/^nvrtcCompileProgram$/, 'program', program);
  }

  /** The first handle that the maker of this one took. */
  madeFrom(value: Value): Value | undefined {
    const maker = this.draft.steps.find(
      (step) => value.kind === 'ref' && 'id' in step && step.id === value.id,
    );
    return maker?.op === 'call' ? maker.args.find(({ kind }) => kind === 'ref') : undefined;
  }

  private flowsOf(step: Step): Flow[] {
    return (step.op === 'call' && this.surface.entries.get(step.entry)?.cuda.flows) || [];
  }

  /** A maker's size, code and name become those that the rest of the program counts on. */
  private refitted(call: Call, image?: Value): Call {
    const args = this.flowsOf(call).reduce((all, { path, role }) => {
      const old = valueAt(all, path);
      if (old.kind === 'ref' && role !== 'size') return all;
      const value =
        role === 'size' ? numberLike(old, BYTES) : (role === 'image' && image) || this.textFor(role, old);
      return value ? changePlace(all, path, () => value) : all;
    }, call.args);
    return { ...call, args };
  }

  private compiled(): Value | undefined {
    const types = this.wantsCompiled && !this.hasCompiled ? this.typesFor('image') : [];
    this.hasCompiled ||= types.length > 0;
    return types.length > 0 ? this.make(this.draft.random.pick(types)) : undefined;
  }

  private textFor(role: string, old: Value): Value | undefined {
    if (role === 'image-file')
      return { kind: 'path', name: 'kernels.ptx', content: Buffer.from(KERNELS_AS_PTX).toString('hex') };
    const text = { image: KERNELS_AS_PTX, source: KERNELS_AS_C, name: this.kernel }[role];
    return text === undefined ? undefined : textLike(old, text);
  }

  private valueFor(role: string, old: Value, state: EntryState): Value | undefined {
    const { random } = this.draft;
    if (Object.hasOwn(NUMBERS, role)) return numberLike(old, random.pick(NUMBERS[role]!));
    if (
      role === 'host' ||
      (role === 'address' && old.kind === 'bytes' && state.cuda.hasWorked && random.chance(0.5))
    )
      return old.kind === 'bytes' && old.view === 'ArrayBuffer' ? { ...old, length: BYTES } : bufferOf(BYTES);
    if (role !== 'address' && !HANDLES.includes(role))
      return (role === 'image' && this.compiled()) || this.textFor(role, old);
    const types = this.typesFor(role);
    const alike = types.filter((type) => type.startsWith(`${old.kind} `));
    const isDefault = role === 'stream' && (types.length === 0 || random.chance(0.5));
    if (isDefault) return numberLike(old, 0);
    const made = this.make(random.pick(alike.length > 0 ? alike : types));
    if (made && role === 'program' && !state.cuda.called.has('nvrtcCompileProgram')) this.compile(made);
    return made;
  }

  /** The argument of a launch that holds the kernel's own: its last array, unless that is a shape. */
  private listPlace({ cuda, signature }: EntryState, { args }: Call): Path | undefined {
    const isOther = (position: number) =>
      cuda.flows.some(({ path, role }) => path[0] === position && !['address', 'extent'].includes(role));
    const takesArray = (position: number) =>
      args[position]?.kind === 'array' ||
      signature.params[position]?.shapes.some(({ type }) => type === 'array');
    const position = [...Array(Math.max(args.length, signature.params.length)).keys()].findLast(takesArray);
    return position === undefined || isOther(position) ? undefined : [position];
  }

  private kernelArguments(): Value {
    const values =
      this.kernel === KERNELS.fill && this.make(this.draft.random.pick(this.typesFor('address')));
    return { kind: 'array', items: values ? [values, numberValue(BYTES / 4)] : [] };
  }
}
