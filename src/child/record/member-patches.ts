// Puts the recorder between a script and the methods and accessors of the target's objects.
import type { Access } from '../../program/program.js';
import { isBuiltin } from '../builtins.js';
import type { Callable } from '../functions.js';
import { chainOf, describeProperty } from '../members.js';

/** `make` makes the call with the arguments that it is given. */
export type OnMember = (
  member: { self: unknown; key: string | symbol; access: Access; real: Callable },
  args: unknown[],
  make: (args: unknown[]) => unknown,
) => unknown;

/** Prototypes of our own. Both surfaces' recorders must know them, since they may patch the same object. */
const shims = new WeakSet<object>();

/** The object's prototypes that are the target's own. */
export const ownChainOf = (object: object): object[] =>
  chainOf(Reflect.getPrototypeOf(object)).filter((link) => !shims.has(link));

export class MemberPatches {
  /** For each patched object, the members that it would not let be replaced. */
  private readonly fixed = new WeakMap<object, Map<PropertyKey, PropertyDescriptor>>();
  private readonly shimOf = new WeakMap<object, object>();

  constructor(private readonly onMember: OnMember) {}

  /** Members that cannot be replaced are overridden, by one more prototype just behind the instance. */
  patchInstance(instance: object): void {
    if (typeof instance === 'function' || ArrayBuffer.isView(instance)) return;
    this.patch(instance);
    const prototype = Reflect.getPrototypeOf(instance);
    if (!prototype) return;
    if (!this.shimOf.has(prototype)) {
      const shim = this.makeShim(prototype);
      this.shimOf.set(prototype, shim).set(shim, shim);
    }
    const shim = this.shimOf.get(prototype)!;
    if (shim !== prototype) Reflect.setPrototypeOf(instance, shim);
  }

  /** Replaces the members that can be replaced, and gives the others as they should be. */
  patch(holder: object): Map<PropertyKey, PropertyDescriptor> {
    const known = this.fixed.get(holder);
    if (known) return known;
    const fixed = new Map<PropertyKey, PropertyDescriptor>();
    this.fixed.set(holder, fixed);
    for (const key of Reflect.ownKeys(holder)) {
      const property = key === 'constructor' ? undefined : this.wrapped(holder, key);
      if (property && !Reflect.defineProperty(holder, key, property)) fixed.set(key, property);
    }
    return fixed;
  }

  private makeShim(prototype: object): object {
    const shim = Object.create(prototype) as object;
    const chain = chainOf(prototype);
    for (const link of chain)
      for (const [key, property] of this.patch(link)) {
        const isNearest = chain.find((other) => Object.hasOwn(other, key)) === link;
        if (isNearest) Reflect.defineProperty(shim, key, { ...property, configurable: true });
      }
    if (Reflect.ownKeys(shim).length === 0) return prototype;
    shims.add(shim);
    return shim;
  }

  private wrapped(holder: object, key: string | symbol): PropertyDescriptor | undefined {
    const property = describeProperty(holder, key);
    const halves = (
      [
        ['value', 'call'],
        ['get', 'get'],
        ['set', 'set'],
      ] as const
    ).flatMap(([half, access]) => {
      const real = property[half] as Callable;
      if (typeof real !== 'function' || isBuiltin(real)) return [];
      const apply = (_: unknown, self: unknown, args: unknown[]) =>
        this.onMember({ self, key, access, real }, args, (given) => Reflect.apply(real, self, given));
      return [[half, new Proxy(real, { apply })] as const];
    });
    return halves.length > 0
      ? ({ ...property, ...Object.fromEntries(halves) } as PropertyDescriptor)
      : undefined;
  }
}
