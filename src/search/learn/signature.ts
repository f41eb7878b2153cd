// Puts together what an entry takes: from its declaration, its source, its trace and the calls that it accepted.
import { isNumericType } from '../../mutate/draft.js';
import type { TraceEvent } from '../../protocol/trace.js';
import type { Entry } from '../../program/entry.js';
import { familyOf, familyOfShape, shapeOf, type Family } from '../../program/family.js';
import { placeName, placesOf, type Path } from '../../program/places.js';
import type { Shape, Signature, Slot } from '../../program/shape.js';
import type { Value } from '../../program/value.js';
import { learnFromTrace } from './from-trace.js';
import { HandleTypes } from './handle-types.js';
import { slotText } from './signature-text.js';
import { addShape, familiesOf, mergeParams, openSlot } from './slots.js';

/** A place that accepts more types than this accepts anything. */
const MOST_FAMILIES = 3;
const ABSENT: Family[] = ['undefined', 'null'];

interface Acceptance {
  path: Path;
  shapes: Map<string, Shape>;
  families: Set<Family>;
  sizes: Set<number>;
}

export class LearnedSignature {
  /** What the addon asked for. */
  traced: Slot[] = [];
  readonly handles: HandleTypes;
  /** The numbers that its errors have named, which tell a required size from one that happened to be tried. */
  readonly mentioned = new Set<number>();
  /** What an earlier build asked for. */
  private restored: Slot[] = [];
  private fetched: number | undefined;
  private fewestAccepted = Infinity;
  private readonly accepted = new Map<string, Acceptance>();
  private readonly declared: Slot[];
  private merged: Slot[] | undefined;

  constructor(
    private readonly entry: Entry,
    private readonly overloads: Signature[],
  ) {
    this.handles = new HandleTypes(entry.name);
    const fewest = Math.min(...overloads.map(({ params }) => params.length));
    const named = (entry.parameters ?? []).map((name): Slot => ({ name, shapes: [] }));
    this.declared = mergeParams(...overloads.map(({ params }) => params), overloads.length > 0 ? [] : named);
    for (const slot of this.declared.slice(fewest)) slot.optional = true;
  }

  noteTrace(events: TraceEvent[]): Path | undefined {
    const { fetched, frontier } = learnFromTrace(this.traced, events);
    for (const { call, place } of events)
      if (Array.isArray(place) && place.length === 1) this.handles.noteQuestion(place[0], call);
    if (fetched !== undefined) this.fetched = Math.max(this.fetched ?? 0, fetched);
    this.merged = undefined;
    return frontier;
  }

  noteRead(path: Path): void {
    if (/^(then|constructor|toJSON|toString|valueOf|length)$/.test(String(path.at(-1)))) return;
    openSlot(this.traced, path);
    this.merged = undefined;
  }

  restore(traced: Slot[]): void {
    this.restored = traced;
    this.merged = undefined;
  }

  /** For the next run. An earlier run's findings are passed on only where this one has none. */
  get kept(): Slot[] {
    return this.traced.length > 0 ? this.traced : this.restored;
  }

  noteAccepted(args: Value[], typeOf: (value: Value) => string | undefined): void {
    this.fewestAccepted = Math.min(this.fewestAccepted, args.length);
    for (const { path, value } of placesOf(args)) {
      const place = this.accepted.get(String(path)) ?? {
        path,
        shapes: new Map<string, Shape>(),
        families: new Set(),
        sizes: new Set(),
      };
      if (this.accepted.size < 200) this.accepted.set(String(path), place);
      const family = familyOf(value);
      const name = typeOf(value);
      place.families.add(family);
      if (value.kind === 'bytes') place.sizes.add(value.length);
      if (family !== 'odd' && (family !== 'handle' || name))
        place.shapes.set(name ?? family, name ? { type: 'handle', name } : shapeOf(family));
    }
    this.merged = undefined;
  }

  get params(): Slot[] {
    return (this.merged ??= this.merge());
  }

  get arity(): number | undefined {
    if (this.entry.accessor) return Number(this.entry.accessor.set);
    const isSure =
      this.fetched !== undefined || (this.overloads.length > 0 && !this.overloads.some(({ rest }) => rest));
    // node-addon-api fetches six, whatever the function takes.
    const fetched = this.fetched === 6 || this.fewestAccepted < Infinity ? 0 : (this.fetched ?? 0);
    if (!isSure || (this.fetched === 6 && this.fewestAccepted === Infinity)) return undefined;
    return Math.max(
      this.params.length,
      Math.min(fetched, 16),
      this.fewestAccepted === Infinity ? 0 : this.fewestAccepted,
    );
  }

  /** Arguments beyond these are never looked at. */
  get mostArguments(): number {
    const { native, parameters } = this.entry;
    if (native) return this.fetched === 6 ? Math.max(this.params.length, 6) : (this.fetched ?? Infinity);
    return this.entry.variadic || !parameters ? Infinity : parameters.length;
  }

  private merge(): Slot[] {
    const stillAsked = this.restored.map((slot, position) => {
      const asked = this.traced[position] && familiesOf(this.traced[position]);
      return {
        ...slot,
        shapes: slot.shapes.filter((shape) => !asked?.size || asked.has(familyOfShape(shape))),
      };
    });
    const params = mergeParams(this.declared, this.traced, stillAsked);
    const count = Math.max(params.length, this.fewestAccepted === Infinity ? 0 : this.fewestAccepted);
    for (const { path, shapes, families, sizes } of this.accepted.values()) {
      const telling = [...families].filter((family) => !ABSENT.includes(family));
      if (path[0] >= count || telling.length > MOST_FAMILIES || !isKnown(params, path)) continue;
      const slot = openSlot(params, path);
      const asked = familiesOf(slot);
      const isRequired = sizes.size <= 3 && [...sizes].every((size) => this.mentioned.has(size));
      for (const shape of shapes.values()) {
        const isWanted =
          asked.size === 0 ? !ABSENT.includes(shape.type as Family) : asked.has(shape.type as Family);
        if (shape.type === 'handle' && path.length === 1 && this.handles.isForeign(path[0], shape.name ?? ''))
          continue;
        if (
          !isWanted &&
          !(shape.type === 'handle' && (telling.length === 1 || isNumericType(shape.name ?? '')))
        )
          continue;
        addShape(slot, shape.type === 'bytes' && isRequired ? { type: 'bytes', sizes: [...sizes] } : shape);
      }
    }
    params.forEach((slot, position) => {
      const name = this.handles.wanted(position);
      if (name !== undefined) addShape(slot, { type: 'handle', name });
    });
    if (count > 0) openSlot(params, [count - 1]);
    for (const slot of params.slice(this.fewestAccepted)) slot.optional = true;
    return params;
  }

  /** The first argument of which the binary wants a type that the declarations rule out. */
  disagreement(): string | undefined {
    if (this.overloads.length === 0 || this.fewestAccepted === Infinity) return undefined;
    for (const [position, asked] of this.traced.entries()) {
      const declared = this.declared[position];
      const taken = this.accepted.get(String(position))?.families;
      if (!declared?.shapes.length || asked.shapes.length === 0 || !taken) continue;
      // Types may name any object, so only primitives can be told to differ.
      const promised = [...familiesOf(declared)].filter((family) => !ABSENT.includes(family));
      const isPlain = promised.every((family) =>
        ['string', 'number', 'boolean', 'bigint', 'bytes'].includes(family),
      );
      if (
        isPlain &&
        promised.length > 0 &&
        !promised.some((family) => familiesOf(asked).has(family) || taken.has(family))
      )
        return `${placeName([position])} is declared as ${slotText(declared)}, but the binary reads it as ${slotText(asked)}`;
    }
    return undefined;
  }
}

/** An accepted object may hold any number of keys that nothing reads. */
function isKnown(params: Slot[], [position, ...keys]: Path): boolean {
  let slot = params[position];
  if (keys.length === 0) return true;
  for (const key of keys) {
    const inner = slot?.shapes.flatMap((shape): Slot[] =>
      shape.type === 'array' && key === '[]'
        ? [shape.element]
        : shape.type === 'object'
          ? shape.fields.filter(({ name }) => name === key)
          : [],
    );
    slot = inner?.[0];
  }
  return slot !== undefined;
}
