import type { Deprecation } from '../../program/entry.js';
import { MODULE } from '../entry-names.js';
import type { Declared, Overload } from '../target.js';
import { deprecationOf, lineOf, ts, type TypeScript } from '../typescript.js';
import { isBuiltIn } from './program.js';
import { isConstructible, isOwnMethod, isPromised } from './promises.js';
import { resultNameOf, signatureOf, slotOf } from './shapes.js';
import { deprecationOfSymbol } from './tags.js';

const DEEPEST = 6;
/** Objects that refer to each other give endless names. */
const MOST_VISITS_OF_A_TYPE = 8;

/** What a declaration takes over from those that enclose it. */
export interface Scope {
  name: string;
  promised: boolean;
  deprecated?: { name: string; tag: Deprecation };
  within: TypeScript.Type[];
}

/** Gathers the callables of one entry point. */
export class Collector {
  readonly found = new Map<string, Omit<Declared, 'subpath' | 'surface'>>();
  private readonly visits = new Map<TypeScript.Type, number>();

  constructor(
    private readonly checker: TypeScript.TypeChecker,
    private readonly show: (file: string) => string,
  ) {}

  /** The scope of `symbol`, which goes by `name` and lies in `outer`. */
  enter(symbol: TypeScript.Symbol, name: string, outer: Scope, promised: boolean): Scope {
    const tag = deprecationOfSymbol(this.checker, symbol, this.show);
    const deprecated = outer.deprecated ?? (tag && { name, tag });
    return { name, promised: outer.promised && promised, deprecated, within: outer.within };
  }

  /** An exported function, class or namespace, with all that it holds. */
  value(symbol: TypeScript.Symbol, scope: Scope): void {
    const type = this.checker.getTypeOfSymbol(symbol).getNonNullableType();
    const [calls, constructs] = [type.getCallSignatures(), type.getConstructSignatures()];
    if (constructs[0]) {
      const instance = constructs[0].getReturnType();
      const own = nameOf(instance.getSymbol());
      const promised = scope.promised && isConstructible(constructs);
      this.add(symbol, 'class', this.overloads([...constructs, ...calls]), { ...scope, promised });
      this.members(instance, { ...scope, name: [MODULE, 'default'].includes(scope.name) ? own : scope.name });
    } else if (calls[0]) {
      this.add(symbol, 'function', this.overloads(calls), scope);
    }

    const isNamespace = type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection);
    if (!isNamespace || scope.within.includes(type) || scope.within.length >= DEEPEST) return;
    if (type.getSymbol()?.flags === ts.SymbolFlags.Interface && isBuiltIn(type.getSymbol())) return;
    const visits = this.visits.get(type) ?? 0;
    if (visits >= MOST_VISITS_OF_A_TYPE) return;
    this.visits.set(type, visits + 1);
    const inner = { ...scope, within: [...scope.within, type] };
    for (const property of type.getProperties()) {
      if (property.name === 'prototype') continue;
      const key = keyOf(property);
      const name = scope.name === MODULE ? key : `${scope.name}.${key}`;
      const isInherited = !!constructs[0] && isStaticOfBase(property, type);
      const promised = !isInherited && isPromised(this.checker, type, property);
      this.value(property, this.enter(property, name, inner, promised));
    }
  }

  /** The members of a class's instances, or of an interface. */
  members(type: TypeScript.Type, owner: Scope): void {
    for (const member of type.getProperties()) {
      const promised =
        isOwnMethod(this.checker, type.getSymbol(), member) && isPromised(this.checker, type, member);
      const scope = this.enter(member, `${owner.name}#${keyOf(member)}`, owner, promised);
      if (this.found.has(scope.name) || isBuiltIn(member)) continue;
      const value = this.checker.getTypeOfSymbol(member);
      const calls =
        member.flags & ts.SymbolFlags.Accessor ? [] : value.getNonNullableType().getCallSignatures();
      if (calls.length > 0) this.add(member, 'method', this.overloads(calls), scope);
      // Addons make accessors of what their types call fields.
      else this.add(member, 'accessor', this.accessor(member, value), { ...scope, promised: false });
    }
  }

  /** Reading it, and writing it where that is allowed. */
  private accessor({ declarations = [] }: TypeScript.Symbol, type: TypeScript.Type): Overload[] {
    const written = declarations.find(ts.isSetAccessor)?.parameters[0];
    const isFixed = (node: TypeScript.Declaration) =>
      ts.isGetAccessor(node) || ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Readonly;
    if (!written && declarations.some(isFixed)) return [{ params: [] }];
    return [
      { params: [slotOf(this.checker, written ? this.checker.getTypeAtLocation(written) : type, 'value')] },
    ];
  }

  private overloads(signatures: readonly TypeScript.Signature[]): Overload[] {
    return signatures.map((signature) => {
      const deprecated = signature.declaration && deprecationOf(signature.declaration, this.show);
      const gives = resultNameOf(this.checker, signature);
      return {
        ...signatureOf(this.checker, signature),
        ...(deprecated && { deprecated }),
        ...(gives && { gives }),
      };
    });
  }

  private add(symbol: TypeScript.Symbol, kind: Declared['kind'], overloads: Overload[], scope: Scope): void {
    const original = symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
    const node = original.valueDeclaration ?? original.declarations?.[0];
    if (!node || this.found.has(scope.name)) return;
    const at = { file: node.getSourceFile().fileName, line: lineOf(node) };
    const deprecated =
      scope.deprecated?.tag ??
      (overloads.every((one) => one.deprecated) ? overloads[0]?.deprecated : undefined);
    const whole = scope.deprecated && (kind === 'class' || scope.deprecated.name !== scope.name);
    this.found.set(scope.name, {
      name: scope.name,
      kind,
      overloads,
      ...(deprecated && { deprecated }),
      ...(whole && { deprecatedScope: scope.deprecated?.name }),
      promised: scope.promised && scope.name !== MODULE,
      place: `${this.show(at.file)}:${at.line}`,
      at,
    });
  }
}

/** The symbol of `export default class Name` is called `default`. */
export function nameOf(symbol: TypeScript.Symbol | undefined): string {
  return symbol?.declarations?.find(ts.isClassDeclaration)?.name?.text ?? symbol?.name ?? 'default';
}

function keyOf({ name }: TypeScript.Symbol): string {
  return name.replace(/^__@(\w+)@\d+$/, '[Symbol.$1]');
}

function isStaticOfBase({ valueDeclaration }: TypeScript.Symbol, type: TypeScript.Type): boolean {
  const holder = valueDeclaration?.parent;
  return !!holder && ts.isClassDeclaration(holder) && !type.getSymbol()?.declarations?.includes(holder);
}
