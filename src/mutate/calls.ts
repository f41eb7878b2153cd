import type { Entry } from '../program/entry.js';
import type { Access, Call } from '../program/program.js';
import type { Value } from '../program/value.js';

/** Where an entry is when it is not reached through an instance. */
export const holderOf = ({ module, path }: Entry): Value => ({ kind: 'export', module, path: path ?? [] });

export function accessOf({ kind, accessor }: Entry, writes: boolean): Access {
  if (accessor) return accessor.set && (writes || !accessor.get) ? 'set' : 'get';
  return kind === 'class' ? 'new' : 'call';
}

/** Every call is made here, with the same fields in the same order, which keeps the child's code fast. */
export function makeCall(
  id: number,
  entry: Entry,
  access: Access,
  holder: Value,
  self: Value | undefined,
  given: Value[],
  givesPromise: boolean,
): Call {
  const args = access === 'get' ? [] : access === 'set' ? given.slice(0, 1) : given;
  let wait: Call['wait'] = givesPromise ? 'promise' : undefined;
  for (const arg of args) if (arg.kind === 'done') wait = 'callback';
  return {
    op: 'call',
    id,
    entry: entry.name,
    access,
    holder,
    key: entry.key,
    self,
    args,
    wait,
    caught: true,
  };
}
