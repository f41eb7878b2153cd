import { holderOf, makeCall } from '../../mutate/calls.js';
import { callsOf, type Call, type Program } from '../../program/program.js';
import { UNDEFINED } from '../../program/value.js';
import { holdsKind, usedIds } from '../../program/walk.js';
import type { SurfaceState } from '../surface-state.js';
import { PendingPrograms } from './pending-programs.js';

/** The arguments that broke a native function, for each public entry that runs that function. */
export class PublicRetries extends PendingPrograms {
  /** `program` ends with the call of the native surface's entry `name`, which ran the binary's function `native`. */
  retry(surface: SurfaceState, program: Program, name: string, native: string | undefined): void {
    const call = callsOf(program).at(-1);
    if (!call || !isPortable(call)) return;
    for (const state of surface.entries.values()) {
      const { entry, natives, seeds, overloads, givesPromise } = state;
      if (overloads || (entry.name !== name && !natives.has(native ?? ''))) continue;
      const [seed] = seeds.accepted;
      const { id = 0, access = call.access, holder = holderOf(entry) } = seed?.call ?? {};
      const again = makeCall(id, entry, access, holder, undefined, call.args, givesPromise);
      this.add(state, [{ steps: [...(seed?.steps ?? []), again], watch: program.watch }]);
    }
  }
}

/** Results of other calls, and exports, mean nothing on another surface. */
function isPortable(call: Call): boolean {
  const alone = { ...call, holder: UNDEFINED };
  return usedIds([alone]).size === 0 && !holdsKind([{ ...alone, self: undefined }], 'export');
}
