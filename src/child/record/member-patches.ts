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

/** Members of our own, by instance. Both surfaces' recorders must know them, since they may patch the same object. */
const overrides = new WeakMap<object, Set<PropertyKey>>();

export const hasOwnMember = (instance: object, key: PropertyKey): boolean =>
  Object.hasOwn(instance, key) && !overrides.get(instance)?.has(key);

export class MemberPatches {
  /** For each patched object, the members that it would not let be replaced. */
  private readonly fixed = new WeakMap<object, Map<PropertyKey, PropertyDescriptor>>();

  constructor(private readonly onMember: OnMember) {}

  /** Members that cannot be replaced are overridden on the instance, which keeps its prototype. */
  patchInstance(instance: object): void {
    if (typeof instance === 'function' || ArrayBuffer.isView(instance)) return;
    this.patch(instance);
    const chain = [instance, ...chainOf(Reflect.getPrototypeOf(instance))];
    for (const link of chain.slice(1))
      for (const [key, property] of this.patch(link)) {
        const isNearest = chain.find((other) => Object.hasOwn(other, key)) === link;
        if (
          isNearest &&
          Reflect.defineProperty(instance, key, { ...property, configurable: true, enumerable: false })
        )
          overrides.set(instance, (overrides.get(instance) ?? new Set<PropertyKey>()).add(key));
      }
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
