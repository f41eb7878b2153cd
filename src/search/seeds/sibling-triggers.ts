import type { Draft } from '../../mutate/draft.js';
import { endWith, startFor } from '../../mutate/endings.js';
import { triggersIn, withTrigger, type FaultTrigger } from '../../mutate/fault-triggers.js';
import { standsAlone } from '../../mutate/recombine.js';
import type { Seed } from '../../mutate/slice.js';
import { argumentsOf, variantsOf } from '../../mutate/variants.js';
import { callsOf, type Program } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { Strategy } from './strategy.js';
import { siblingGroupOf } from './siblings.js';

const MOST = { triggers: 16, argumentLists: 16, seeds: 8, variants: 32, places: 96 };

interface Faults {
  /** By what they do, so that many faults with one trigger cost no more than one. */
  triggers: Map<string, { trigger: FaultTrigger; groups: Set<string> }>;
  argumentLists: { broken: EntryState; args: Value[]; watch: Program['watch']; triedBy: Set<EntryState> }[];
}

interface Progress {
  /** Each trigger with each place that has had it. */
  tried: Set<string>;
  /** How much was known of the entry and the triggers when nothing was left to try. */
  finishedAt?: string;
}

/** Tries what broke one entry on its siblings: its arguments, and what its callbacks and getters did, at each depth. */
export class SiblingTriggers implements Strategy {
  private readonly faults = new Map<SurfaceState, Faults>();
  private readonly progress = new Map<EntryState, Progress>();

  /** `program` is that of a confirmed fault of the entry `name`. */
  retry(surface: SurfaceState, program: Program, name: string): void {
    const broken = surface.entries.get(name);
    if (!broken) return;
    const faults: Faults = this.faults.get(surface) ?? { triggers: new Map(), argumentLists: [] };
    this.faults.set(surface, faults);
    const triggers = triggersIn(program, surface.objects.handlesOf(program.steps));
    for (const trigger of triggers) {
      const key = trigger.does === 'call' ? `call ${trigger.move.call.entry}` : trigger.does;
      const known = faults.triggers.get(key) ?? { trigger, groups: new Set<string>() };
      known.groups.add(siblingGroupOf(broken.entry));
      if (faults.triggers.size < MOST.triggers) faults.triggers.set(key, known);
    }
    const args = callsOf(program).findLast(({ entry }) => entry === name)?.args ?? [];
    const isKnown = faults.argumentLists.some((other) => JSON.stringify(other.args) === JSON.stringify(args));
    if (
      args.length > 0 &&
      args.every(standsAlone) &&
      !isKnown &&
      faults.argumentLists.length < MOST.argumentLists
    )
      faults.argumentLists.push({
        broken,
        args,
        watch: program.watch?.check ? undefined : program.watch,
        triedBy: new Set([broken]),
      });
  }

  *propose(state: EntryState, surface: SurfaceState, draft: Draft): Iterable<Program> {
    const faults = this.faults.get(surface);
    const seeds = faults ? state.properSeeds : [];
    if (!faults || seeds.length === 0 || state.entry.accessor?.set === false) return;
    const group = siblingGroupOf(state.entry);
    for (const { broken, args, watch, triedBy } of faults.argumentLists) {
      if (triedBy.has(state) || siblingGroupOf(broken.entry) !== group) continue;
      triedBy.add(state);
      yield { ...endWith(draft, startFor(draft, seeds[0])!, args), watch };
    }

    // A call on a handle may harm whatever uses such a handle, in any group.
    const usesHandleOf = (trigger: FaultTrigger) =>
      trigger.does === 'call' && seeds[0]!.handles.some(({ type }) => type === trigger.move.needs[0]?.type);
    const triggers = [...faults.triggers].filter(
      ([, { trigger, groups }]) => groups.has(group) || usesHandleOf(trigger),
    );
    const progress = this.progress.get(state) ?? { tried: new Set<string>() };
    this.progress.set(state, progress);
    const known = `${triggers.length} ${state.seeds.known.size}`;
    if (progress.finishedAt === known) return;
    for (const [key, { trigger }] of triggers) {
      for (const [place, program] of triggered(draft, trigger, seeds)) {
        if (progress.tried.size >= MOST.places * triggers.length) break;
        if (progress.tried.has(`${key} ${place}`)) continue;
        progress.tried.add(`${key} ${place}`);
        yield program;
      }
    }
    progress.finishedAt = known;
  }
}

/** The trigger in the arguments that were accepted, and then in the places that only the signature tells of. */
function* triggered(draft: Draft, trigger: FaultTrigger, seeds: Seed[]): Iterable<[string, Program]> {
  const { entry, params } = draft.brief.focus;
  for (const seed of draft.random.some(seeds, MOST.seeds))
    yield* withTrigger(draft, trigger, startFor(draft, seed)!, seed.call.args);
  for (const variant of variantsOf([{ params }]).slice(0, MOST.variants)) {
    const callee = startFor(draft, seeds[0])!;
    yield* withTrigger(draft, trigger, callee, argumentsOf(draft, entry, variant));
  }
}
