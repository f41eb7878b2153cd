// The programs that would show an export to be missing, or a wrapper to call itself or what is not there.
import type { Seed } from '../mutate/slice.js';
import type { Call, Program } from '../program/program.js';
import type { Key } from '../program/value.js';
import { holdsKind } from '../program/walk.js';
import { omit } from '../support/omit.js';
import { MODULE, qualify, splitName } from '../target/entry-names.js';
import { missingExports } from '../target/select.js';
import type { Declared, Target } from '../target/target.js';
import type { EntryState } from './entry-state.js';
import type { SurfaceState } from './surface-state.js';
import type { TargetState } from './target-state.js';

/** A function that recurses on some arguments accepts others long before this. */
const CALLS_TO_BE_SURE = 80;

const SUSPECT_ERROR = /^Maximum call stack|^[\w$.]+ is not a (function|constructor)/;

export interface WiringTest {
  surface: SurfaceState;
  entry: string;
  program: Program;
}

function callOn(declared: Declared, surface: SurfaceState, target: Target): Call | undefined {
  const file = target.entryPoints.find(({ subpath }) => subpath === declared.subpath)?.file;
  const module =
    surface.name === 'public' ? surface.spec.moduleSet.modules.findIndex((one) => one.file === file) : 0;
  const { parent, key, isMember } = splitName(declared.name);
  const place = surface.inspection.classes.find(
    ({ name }) => name === qualify(declared.subpath, parent ?? ''),
  );
  if (
    module < 0 ||
    (isMember && !place) ||
    key.startsWith('[') ||
    key === MODULE ||
    declared.kind === 'accessor'
  )
    return undefined;
  const path: Key[] = isMember ? [...place!.path, 'prototype'] : (parent?.split('.') ?? []);
  const entry = qualify(declared.subpath, declared.name);
  return {
    op: 'call',
    id: 0,
    entry,
    access: declared.kind === 'class' ? 'new' : 'call',
    holder: { kind: 'export', module, path },
    key,
    args: [],
  };
}

function missingTests({ declared, surfaces }: TargetState, target: Target): WiringTest[] {
  const surface = surfaces.find(({ name }) => name === declared[0]?.surface);
  if (!surface) return [];
  const { entries, properties } = surface.inspection;
  return missingExports(declared, target, [...entries.map(({ name }) => name), ...properties]).flatMap(
    (missing) => {
      const call = callOn(missing, surface, target);
      return call ? { surface, entry: call.entry, program: { steps: [call] } } : [];
    },
  );
}

function wrapperTest(surface: SurfaceState, state: EntryState): WiringTest | undefined {
  const { entry, accepted, calls, seeds } = state;
  if (entry.native || accepted > 0 || calls < CALLS_TO_BE_SURE) return undefined;
  const suspect = seeds.all.filter(({ refusal }) => SUSPECT_ERROR.test(refusal ?? ''));
  const isOfParameter = ({ refusal = '' }: Seed) => !!entry.parameters?.includes(refusal.split(/[. ]/)[0]!);
  // These may be cyclic or endless, and overflow the stack of a sound function.
  const seed = suspect
    .sort((one, other) => Number(isOfParameter(one)) - Number(isOfParameter(other)))
    .find(({ call }) => !holdsKind([call], 'oddity', 'proxy'));
  return (
    seed && { surface, entry: entry.name, program: { steps: [...seed.steps, omit(seed.call, 'caught')] } }
  );
}

/** The tests that wait to be run. Each entry gets one at most. */
export class WiringTests {
  private readonly waiting: WiringTest[];
  private readonly tested = new Set<EntryState>();

  constructor(targetState: TargetState, target: Target) {
    this.waiting = missingTests(targetState, target).filter(
      ({ surface, entry }) => surface.roleOf(entry) === 'fuzz',
    );
  }

  noteSlice(surface: SurfaceState, state: EntryState): void {
    const test = state.isFuzzed && !this.tested.has(state) && wrapperTest(surface, state);
    if (!test) return;
    this.waiting.push(test);
    this.tested.add(state);
  }

  take(): WiringTest | undefined {
    return this.waiting.shift();
  }
}
