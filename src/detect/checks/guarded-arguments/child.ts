import type { Program } from '../../../program/program.js';
import type { StartWatcher } from '../../../protocol/watcher.js';
import { memoryProbeOf } from '../memory/probe.js';
import { GuardedBytes, type Supply } from './guarded-bytes.js';

function supplyFor({ steps, ending, watch }: Program): Supply {
  // Node detaches external buffers as it shuts down, while the addon's finalizers may still use them.
  if (ending) return 'plain';
  // The repetitions of a check would use up the slots, and its search would read them.
  if (watch?.check) return 'plain';
  // Only a program that names a value or collects garbage can end a buffer's life.
  for (const { op } of steps) if (op !== 'call' && op !== 'factory') return 'fresh';
  return 'kept';
}

export const start: StartWatcher = (child) => {
  const probe = memoryProbeOf(child);
  const buffers = new GuardedBytes(probe, probe.argumentLabels());
  const check = () => buffers.check();
  return {
    guard: (value, side, position) => buffers.make(value, side, position),
    detach: (buffer) => buffers.detach(buffer),
    beforeProgram: (program) => buffers.begin(supplyFor(program), program.watch?.exact ?? -1),
    afterCall: check,
    afterProgram: check,
  };
};
