import { needsProbe, type Check } from '../check.js';

/** Without a GPU, tells which entries get as far as CUDA, so that they count as untested. It finds no fault. */
export const cudaReach: Check = {
  name: 'cuda-reach',
  kinds: {},
  unavailable: (host) =>
    host.cuda?.gpu === false ? needsProbe(host) : 'it is for a CUDA target without a GPU',
  listedAs: () => [],
};
