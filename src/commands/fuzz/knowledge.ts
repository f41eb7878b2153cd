// The search's state as a review reads it.
import type { Recipe, Seed } from '../../mutate/slice.js';
import type { Surface } from '../../program/program.js';
import { usedIds } from '../../program/walk.js';
import type { EntryState } from '../../search/entry-state.js';
import type { SurfaceState } from '../../search/surface-state.js';
import { surfaceNamed, type TargetState } from '../../search/target-state.js';
import type { Target } from '../../target/target.js';
import type { Knowledge, KnownEntry } from '../../triage/experiments/knowledge.js';
import { offerFinder } from '../../search/usage/offered.js';

const offeringOf = ({ entry, selection }: EntryState) => ({ entry, isDeclared: !!selection.declared });

function takesOnly({ call, handles }: Seed, type: string): boolean {
  const [id, another] = usedIds([call]);
  return another === undefined && handles.some((handle) => handle.id === id && handle.type === type);
}

function knownEntry(surface: SurfaceState, state: EntryState, isOffered: boolean): KnownEntry {
  const { entry, selection, signature, natives } = state;
  const [only = entry.name, another] = natives;
  return {
    name: entry.name,
    isClass: entry.kind === 'class',
    isNative: entry.native,
    isOffered,
    native: another === undefined ? only : entry.name,
    declared: selection.declared?.overloads ?? [],
    get learned() {
      return signature.params;
    },
    get asked() {
      // A wrapper may move its arguments about, so that a position means nothing.
      return (entry.native ? signature.traced : []).map((slot, at) => ({
        ...slot,
        optional: signature.params[at]?.optional,
      }));
    },
    get seeds() {
      return state.properSeeds;
    },
    receivers: surface.receiversOf(state),
    typeInPlaceOf: (position, type) =>
      signature.handles.isForeign(position, type) ? signature.handles.wanted(position) : undefined,
  };
}

/** A surface that crashed as it loaded has no state, and nothing is known of it. */
export function knowledgeFinder(target: Target, targetState: TargetState): (name: Surface) => Knowledge {
  const forUsers = surfaceNamed(targetState, 'public') ?? targetState.surfaces[0];
  // The docs are read only once there is a finding.
  let offers: ReturnType<typeof offerFinder> | undefined;
  function isOffered(surface: SurfaceState, state: EntryState): boolean {
    if (surface !== forUsers) return false;
    // What the search has come across since differs from run to run.
    offers ??= offerFinder(
      target,
      surface.inspection.entries.map(({ name }) => offeringOf(surface.entries.get(name)!)),
    );
    return offers(offeringOf(state));
  }

  return (name) => {
    const surface = surfaceNamed(targetState, name);
    const known = (state: EntryState) => knownEntry(surface!, state, isOffered(surface!, state));
    const isSound = (recipe: Recipe) => !surface!.takesForeignHandle(recipe);
    return {
      entry(entry) {
        const state = surface?.entries.get(entry);
        return state && known(state);
      },
      siblingsOf(entry) {
        const owner = surface?.entries.get(entry)?.entry.owner;
        const all = owner === undefined ? [] : [...surface!.entries.values()];
        return all.filter((other) => other.entry.owner === owner && other.entry.name !== entry).map(known);
      },
      handlesOf: (steps) =>
        surface?.objects.handlesOf(steps).filter(({ type }) => surface.objects.types.includes(type)) ?? [],
      handleTypes: () => surface?.objects.types ?? [],
      callsOn: (type) =>
        [...(surface?.entries.values() ?? [])].flatMap(
          ({ properSeeds }) => properSeeds.find((seed) => takesOnly(seed, type)) ?? [],
        ),
      recipesOf: (type) => surface?.objects.recipesOf(type).filter(isSound) ?? [],
      readyRecipesOf: (type) => surface?.objects.readyRecipesOf(type).filter(isSound) ?? [],
    };
  };
}
