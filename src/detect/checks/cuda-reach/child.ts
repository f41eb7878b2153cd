import type { StartWatcher } from '../../../protocol/watcher.js';
import { cudaProbeOf } from '../cuda/probe.js';

export const start: StartWatcher = (child) => {
  const { journal, launch } = child;
  const probe = cudaProbeOf(child);
  const use = launch.cuda?.gpu === false ? launch.cuda.use : undefined;
  const reached = new Set<string>();
  probe.cudaWatchReach(use === 'runtime');
  return {
    beforeProgram: () => void probe.cudaReached(),
    afterCall(_threw, _result, _args, entry) {
      // Calls straight into the driver pass nothing that could be watched.
      const hasReached = probe.cudaReached() || use === 'driver';
      if (!hasReached || entry === undefined || reached.has(entry)) return;
      reached.add(entry);
      journal.send({ type: 'no-gpu', entry });
    },
  };
};
