const fc = require('fast-check');
const { job, harness, meteredAdd } = require('./job.cjs');
const values = require('./values.cjs');

const settings = { seed: job.seed, numRuns: Number.MAX_SAFE_INTEGER };

const sources = (draw) => ({
  between: (min, max) => draw(fc.integer, { min, max }),
  integer: () => draw(fc.integer),
  text: (maxLength) => draw(fc.string, { maxLength, size: 'max' }),
  bytes: (maxLength) => draw(fc.uint8Array, { maxLength, size: 'max' }),
});

if (!job.fault) {
  fc.assert(fc.property(fc.integer(), fc.integer(), meteredAdd()), settings);
} else {
  const attempt = harness();
  const run = (draw) => attempt(values(sources(draw)));
  const property = job.isAsync
    ? fc.asyncProperty(fc.gen(), async (draw) => void (await run(draw)))
    : fc.property(fc.gen(), (draw) => void run(draw));
  fc.assert(property, settings);
}
