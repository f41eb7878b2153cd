// Cuts a long recording into short programs, each of which ends in one call and holds what that call needs.
import { isCloser } from '../../target/entry-roles.js';
import type { Program, Surface } from '../../program/program.js';
import { renumber, usedIds } from '../../program/walk.js';
import type { Message } from '../../protocol/messages.js';
import type { RecordedCall } from '../../protocol/recording.js';

/** Earlier calls on the same objects: the first ones most often set things up, and the last ones lead up to the call. */
const KEPT = { first: 5, last: 4, global: 2 };
const MOST_STEPS = 20;
const MOST_IN_WHOLE = 200;

/** One thread's calls on one surface, in their order. */
export class Recording {
  private readonly byId = new Map<number, RecordedCall & { uses: number[] }>();

  /** A later message about a call replaces the earlier one. A call that needs a lost one is left out. */
  constructor(messages: RecordedCall[]) {
    for (const message of messages) {
      const uses = [...usedIds([message.call])];
      if (uses.every((id) => id < message.call.id && this.byId.has(id)))
        this.byId.set(message.call.id, { ...message, uses });
    }
  }

  /** Those that were called, in the order of their last calls. */
  get entries(): string[] {
    return [...new Set([...this.byId.values()].map(({ call }) => call.entry).reverse())].reverse();
  }

  /** All of it, or its end, as one program. */
  whole(): Program {
    return this.programOf(this.withMakers([...this.byId.keys()].slice(-MOST_IN_WHOLE)));
  }

  /** A program for each call. */
  cut(): Program[] {
    const isHandle = new Set([...this.byId.values()].flatMap(({ uses }) => uses));
    /** For each call, the first maker of all that it takes. Calls with one root work on the same objects. */
    const roots = new Map<number, number>();
    const earlier = new Map<number, number[]>();
    const global = new Map<string, number>();
    return [...this.byId].map(([id, { call, uses, failed }]) => {
      const related = [...new Set(uses.map((used) => roots.get(used)!))];
      const before = related.flatMap((root) => earlier.get(root) ?? []).sort((one, other) => one - other);
      const globals = [...global].flatMap(([entry, other]) => (entry === call.entry ? [] : other));
      const program = this.programEndingIn(id, [
        ...before.slice(0, KEPT.first),
        ...before.slice(KEPT.first).slice(-KEPT.last).reverse(),
        ...globals.slice(-KEPT.global),
      ]);
      const root = related[0] ?? id;
      roots.set(id, root);
      // A call whose result is used comes with its user. The others may have been made for their effect.
      if (failed || call.access === 'get' || isHandle.has(id)) return program;
      if (uses.length > 0) earlier.set(root, [...(earlier.get(root) ?? []), id]);
      else if (call.access !== 'new' && !isCloser(call.entry)) global.set(call.entry, id);
      return program;
    });
  }

  /** With as many of the `wanted` calls, in that order, as there is room for. */
  private programEndingIn(id: number, wanted: number[]): Program {
    let ids = this.withMakers([id]);
    for (const other of wanted) {
      const more = this.withMakers([...ids, other]);
      if (more.length <= MOST_STEPS) ids = more;
    }
    return this.programOf(ids);
  }

  private withMakers(ids: number[]): number[] {
    const all = new Set(ids);
    for (const id of all) for (const used of this.byId.get(id)!.uses) all.add(used);
    return [...all].sort((one, other) => one - other);
  }

  private programOf(ids: number[]): Program {
    const steps = ids.map((id) => this.byId.get(id)!.call);
    return { steps: renumber(steps, (id) => ids.indexOf(id)) };
  }
}

export const recordingOf = (messages: Message[], surface: Surface): Recording =>
  new Recording(
    messages.filter((message) => message.type === 'recorded').filter((one) => one.surface === surface),
  );
