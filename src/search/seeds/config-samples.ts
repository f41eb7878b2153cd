import { accessOf, holderOf, makeCall } from '../../mutate/calls.js';
import { refTo, type Draft } from '../../mutate/draft.js';
import type { Recipe } from '../../mutate/slice.js';
import type { Program, Step } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import { nextId } from '../../program/walk.js';
import type { EntrySettings } from '../../target/selection-options.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import { MOST_PER_SLICE, type Strategy } from './strategy.js';

type Sample = EntrySettings['samples'][number];

/** The call of an entry with these arguments, on the receiver that the recipe makes. */
export function programFrom(
  sample: Sample,
  { entry, givesPromise }: EntryState,
  receiver: Recipe | undefined,
): Program {
  const steps: Step[] = [...(receiver?.steps ?? [])];
  const args = sample.map((arg): Value => {
    if (arg.kind !== 'factory') return arg;
    steps.push({ op: 'factory', id: nextId(steps), name: arg.name });
    return { kind: 'ref', id: nextId(steps) - 1 };
  });
  const instance = receiver && refTo(receiver.handles[0]!);
  const [holder, self] = entry.owner === undefined ? [holderOf(entry), instance] : [instance!, undefined];
  const access = accessOf(entry, args.length > 0);
  return { steps: [...steps, makeCall(nextId(steps), entry, access, holder, self, args, givesPromise)] };
}

/** The argument lists that the config file gives. Those of a member wait until there is a receiver. */
export class ConfigSamples implements Strategy {
  private readonly given = new Map<EntryState, number>();

  propose(state: EntryState, _surface: SurfaceState, { brief: { recipes, focus } }: Draft): Program[] {
    const receiver = recipes[focus.receivers[0] ?? '']?.[0];
    if (state.entry.owner !== undefined && !receiver) return [];
    const from = this.given.get(state) ?? 0;
    const samples = state.selection.settings.samples.slice(from, from + MOST_PER_SLICE);
    this.given.set(state, from + samples.length);
    return samples.map((sample) => programFrom(sample, state, receiver));
  }
}
