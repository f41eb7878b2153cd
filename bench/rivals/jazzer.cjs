const { FuzzedDataProvider } = require('@jazzer.js/core');
const { job, harness, meteredAdd } = require('./job.cjs');
const values = require('./values.cjs');

// The rate is measured without FuzzedDataProvider, which is slower than reading the bytes.
function rateTarget() {
  const add = meteredAdd();
  return (data) => (data.length >= 8 ? add(data.readInt32LE(0), data.readInt32LE(4)) : add(data.length, 0));
}

function faultTarget() {
  const attempt = harness();
  return (data) => {
    const provider = new FuzzedDataProvider(data);
    const between = (least, most) => provider.consumeIntegralInRange(least, most);
    const sources = {
      between,
      integer: () => provider.consumeIntegral(4, true),
      text: (most) => provider.consumeString(between(0, most)),
      bytes: (most) => provider.consumeBytes(between(0, most)),
    };
    const result = attempt(values(sources));
    return job.isAsync ? result : undefined;
  };
}

module.exports.fuzz = job.fault ? faultTarget() : rateTarget();
