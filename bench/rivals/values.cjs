// What a harness may ask for. Each tool supplies the four sources; the rest is the same for both.
const WRONG = [undefined, null, true, 0, 1n, 'text', Symbol(), [], {}, Object.create(null), () => {}];

/** One value in sixteen is of any type, since a harness that is always well-typed misses half the faults. */
module.exports = function values({ between, integer, text, bytes }) {
  const pick = (items) => items[between(0, items.length - 1)];
  const mostly = (value) => (between(0, 15) === 7 ? pick(WRONG) : value);
  return {
    pick,
    mostly,
    oneOf: (...items) => mostly(pick(items)),
    between: (least, most) => mostly(between(least, most)),
    int: () => mostly(integer()),
    bigint: () => mostly(BigInt(integer() >>> 0)),
    bool: () => mostly(between(0, 1) === 1),
    text: () => mostly(text(32)),
    bytes: (most = 64) => mostly(Buffer.from(bytes(most))),
    /** Up to six of the steps, in any order. A step that throws does not end the rest. */
    steps(...steps) {
      for (let left = between(1, 6); left > 0; left--) {
        try {
          pick(steps)();
        } catch {
          continue;
        }
      }
    },
  };
};
