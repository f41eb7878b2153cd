import { type Pattern, refusal, takesNumber, takesText } from '../pattern.js';

/** A hash whose cost is a number, a byte of a header or a character of a text. Every call ends. */
export const costly: Pattern = ({ random, name: n, slip }) => {
  const opening = random.pick([
    takesNumber('cost'),
    `${takesText('setting')}\n  uint32_t cost = (uint8_t)setting[0];`,
    `ARGUMENTS(1);
  Bytes header;
  if (!get_bytes(env, argv[0], &header)) return NULL;
  if (header.length < 3) return fail(env, "expected a header");
  uint32_t cost = header.data[2];`,
  ]);
  return {
    exports: ['Stretch'],
    code: `
FUNCTION(${n}Stretch) {
  ${opening}
  cost %= ${random.pick([12, 18])};
  ${slip({ ...refusal('assertion', 'cost == 1', 'too cheap'), wrong: 'assert(cost != 1);' })}
  volatile uint32_t hash = 1;
  for (uint64_t round = 0; round < 1ull << cost; round++) hash = hash * 31 + 7;
  return number(env, hash);
}`,
  };
};
