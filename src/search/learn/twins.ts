// Many functions may return plain objects with the very same methods. Those are one type, named after its first maker.
import type { Entry } from '../../program/entry.js';
import type { Program, Step } from '../../program/program.js';
import { allCalls, rewriteSteps } from '../../program/walk.js';
import type { Product } from '../../protocol/messages.js';
import type { EntryState } from '../entry-state.js';

/** Undefined for the members of a class, which its name tells from others. */
function likenessOf(members: Entry[]): string | undefined {
  const isPlain = members.every(
    ({ owner, key, sourceHash }) => owner?.includes('()') && key !== undefined && sourceHash !== undefined,
  );
  return isPlain ? JSON.stringify(members.map(({ key, sourceHash }) => [key, sourceHash])) : undefined;
}

const treatmentOf = ({ selection: { role, skipped, settings } }: EntryState) =>
  JSON.stringify([role, skipped, settings]);

export class Twins {
  private readonly firstOf = new Map<string, EntryState[]>();
  /** For the name of each twin type and of each of its members, the one that stands for it. */
  private readonly originals = new Map<string, string>();

  has(type: string): boolean {
    return this.originals.has(type);
  }

  /** The entries that stand for the members of a new type. Undefined if it is the first of its sort, or the user treats it otherwise. */
  fold(type: string, members: EntryState[]): EntryState[] | undefined {
    const likeness = likenessOf(members.map(({ entry }) => entry));
    if (likeness === undefined) return undefined;
    const first = this.firstOf.get(likeness);
    if (!first) this.firstOf.set(likeness, members);
    if (!first?.every((state, at) => treatmentOf(state) === treatmentOf(members[at]!))) return undefined;
    this.originals.set(type, first[0]!.entry.owner!);
    for (const [at, { entry }] of members.entries()) this.originals.set(entry.name, first[at]!.entry.name);
    return first;
  }

  inProducts(products: Product[]): Product[] {
    return products.map((product) => ({
      ...product,
      type: this.originals.get(product.type) ?? product.type,
    }));
  }

  /** A stored or recorded program may know an entry by the name of a twin. */
  inProgram(program: Program): Program {
    if (!allCalls(program.steps).some(({ entry }) => this.originals.has(entry))) return program;
    const step = (old: Step) =>
      old.op === 'call' ? { ...old, entry: this.originals.get(old.entry) ?? old.entry } : old;
    return { ...program, steps: rewriteSteps(program.steps, { step }) };
  }
}
