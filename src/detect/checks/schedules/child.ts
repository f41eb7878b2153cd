import type { Probe } from '../../../protocol/probe.js';
import type { StartWatcher } from '../../../protocol/watcher.js';

interface ScheduleProbe {
  hookAsyncWork(): void;
  /** The delays follow from the seed. 0 ends them. */
  forceSchedule(seed: number): void;
}

export const start: StartWatcher = (child) => {
  const probe = child.probe as Probe & ScheduleProbe;
  probe.hookAsyncWork();
  let forced = 0;
  return {
    beforeProgram({ watch }) {
      if (forced || watch?.schedule) probe.forceSchedule((forced = watch?.schedule ?? 0));
    },
  };
};
