// One surface of the target: its entries, and what they have in common.
import type { CrashContext } from '../detect/crash/crash-context.js';
import type { LaunchSpec } from '../executor/executor-config.js';
import type { Runnable } from '../executor/reproducer.js';
import { holderOf } from '../mutate/calls.js';
import { isDeprecatedCall } from '../mutate/overloads.js';
import type { Random } from '../mutate/random.js';
import type { Handle, Slice } from '../mutate/slice.js';
import { CudaPrologue } from './learn/cuda-prologue.js';
import { factoryType, ObjectStore } from './learn/objects.js';
import { Triggers } from './learn/triggers.js';
import { Twins } from './learn/twins.js';
import { Vocabulary } from './learn/vocabulary.js';
import type { Entry } from '../program/entry.js';
import { callsOf, type Call, type Program, type Surface } from '../program/program.js';
import type { Value } from '../program/value.js';
import { allCalls } from '../program/walk.js';
import type { Inspection } from '../protocol/messages.js';
import type { EntryState } from './entry-state.js';

const MOST_DISCOVERED = 2000;

type Listener = (state: EntryState, name: string) => void;

export class SurfaceState implements Runnable {
  readonly name: Surface;
  readonly entries = new Map<string, EntryState>();
  readonly objects = new ObjectStore();
  readonly cudaPrologue = new CudaPrologue();
  /** Bytes and text that calls gave. */
  readonly data = new Vocabulary<Value>(200);
  /** The sizes that make a preparing call slow, for all entries together. */
  readonly slowHelpers = new Triggers();
  readonly constants: Map<string, number | string>;
  /** Classes and their prototypes, to pass where they do not belong. */
  readonly exports: Value[];
  /** These are told of each entry that is found on a returned object. */
  readonly onDiscovery: Listener[] = [];
  /** These are told of each further name of an entry. */
  readonly onTwin: Listener[] = [];
  readonly twins = new Twins();
  /** One of its entries has been seen to call the binary. */
  callsNatives = false;

  constructor(
    readonly spec: LaunchSpec,
    readonly context: CrashContext,
    readonly inspection: Inspection,
    private readonly stateOf: (entry: Entry) => EntryState,
    factories: string[],
  ) {
    this.name = spec.moduleSet.surface;
    this.constants = new Map(inspection.constants);
    for (const entry of inspection.entries) this.entries.set(entry.name, stateOf(entry));
    for (const name of spec.moduleSet.config ? factories : []) this.objects.addFactory(name);
    const namespaces = inspection.entries.filter(({ owner }) => owner === undefined).map(holderOf);
    const prototypes = inspection.classes.map(({ module, path }): Value => ({
      kind: 'export',
      module,
      path: [...path, 'prototype'],
    }));
    this.exports = [
      ...new Map([...namespaces, ...prototypes].map((value) => [JSON.stringify(value), value])).values(),
    ];
  }

  /** Takes in the members of the objects that a call has returned. */
  discover(members: Entry[]): void {
    const unknown = members.filter(({ name, owner }) => !this.entries.has(name) && !this.twins.has(owner!));
    for (const type of new Set(unknown.map(({ owner }) => owner!))) {
      const room = this.inspection.entries.length + MOST_DISCOVERED - this.entries.size;
      const states = unknown
        .filter(({ owner }) => owner === type)
        .slice(0, room)
        .map(this.stateOf);
      const originals = states.length > 0 && this.twins.fold(type, states);
      if (originals) states.forEach(({ entry }, at) => this.addName(originals[at]!, entry.name));
      else states.forEach((state) => this.addEntry(state));
    }
  }

  private addEntry(state: EntryState): void {
    this.entries.set(state.entry.name, state);
    for (const listener of this.onDiscovery) listener(state, state.entry.name);
  }

  private addName(state: EntryState, name: string): void {
    state.names.add(name);
    for (const listener of this.onTwin) listener(state, name);
  }

  receiversOf({ entry, selection }: EntryState): string[] {
    const { receiver } = selection.settings;
    if (receiver !== undefined && this.spec.moduleSet.config) return [factoryType(receiver)];
    return entry.owner === undefined ? [] : this.objects.receiversOf(entry.owner);
  }

  takesForeignHandle(program: Program): boolean {
    return this.foreignCallsIn(program).length > 0;
  }

  /** The calls that seem to pass a handle of one type where their entry uses another's pointer unchecked. */
  foreignCallsIn({ steps }: Program): Call[] {
    if (this.objects.typeCount < 2) return [];
    const handles = this.objects.handlesOf(steps);
    return callsOf({ steps }).filter((call) => this.misusesHandle(call, handles));
  }

  /** What was kept before the types of handles were known may pass the wrong ones. */
  selectObjects(wanted: string[], random: Random): Pick<Slice, 'recipes' | 'moves'> {
    const { recipes, moves } = this.objects.select(wanted, random);
    const sound = Object.entries(recipes)
      .map(([type, all]) => [type, all.filter((recipe) => !this.takesForeignHandle(recipe))] as const)
      .filter(([, left]) => left.length > 0);
    return {
      recipes: Object.fromEntries(sound),
      moves: moves.filter(({ call, needs }) => !this.misusesHandle(call, needs)),
    };
  }

  private misusesHandle({ entry, args }: Call, handles: Handle[]): boolean {
    const types = this.entries.get(entry)?.signature.handles;
    return args.some((arg, position) => {
      const type = this.objects.typeOf(arg, handles);
      return type !== undefined && types?.isForeign(position, type);
    });
  }

  roleOf(name: string): EntryState['selection']['role'] {
    return this.stateNamed(name).selection.role;
  }

  answersFor(name: string): boolean {
    return this.stateNamed(name).isAnsweredFor;
  }

  /** Also for a name that has not been found, or not yet. */
  private stateNamed(name: string): EntryState {
    const owner = name.includes('#') ? name.split('#')[0] : undefined;
    const unseen: Entry = {
      name,
      kind: owner === undefined ? 'function' : 'method',
      module: 0,
      owner,
      native: false,
    };
    return this.entries.get(name) ?? this.stateOf(unseen);
  }

  /** A stored program may call what has since been deprecated or skipped. */
  mayRun({ steps, script }: Program): boolean {
    if (script) return script.entries.every((name) => this.roleOf(name) !== 'never');
    return allCalls(steps).every((call) => {
      const overloads = this.entries.get(call.entry)?.overloads;
      return (
        this.roleOf(call.entry) !== 'never' &&
        !(overloads && isDeprecatedCall(call, { [call.entry]: overloads }))
      );
    });
  }
}
