import { isCudaRun, needsProbe, type OptionalCheck } from '../check.js';

/** Delays the callbacks of async work, so that races have wider windows. What then goes wrong crashes by itself. */
export const schedules: OptionalCheck<'schedules'> = {
  name: 'schedules',
  order: 45,
  kinds: {},
  guard: 'schedule',
  unavailable: (host) => (isCudaRun(host) ? 'calls do not overlap in a CUDA run' : needsProbe(host)),
};
