import { defineConfig, factory } from 'binding-fuzz';
import fc from 'fast-check';

export default defineConfig({
  target: './configured.node',
  deprecated: { add: 'Use the operator.' },
  async setup(addon) {
    await null;
    addon.unlock('open sesame');
  },
  factories: { profile: async (addon) => addon.loadProfile('open sesame') },
  entries: {
    applyProfile: { samples: [[factory('profile'), 1]], timeout: 3000 },
    sign: { args: ['open sesame', fc.integer({ min: 1, max: 9 })] },
    '{unlock,loadProfile}': { samples: [['open sesame']] },
  },
});
