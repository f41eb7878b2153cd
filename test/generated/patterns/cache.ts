import { type Pattern, refusal, takesText } from '../pattern.js';

/** The last few keys, in a ring or by their hash. Its pointers may be unaligned, or carry a flag. */
export const cache: Pattern = ({ random, name: n, slip }) => {
  const slots = random.pick([1, 8, 64, 256, 1000]);
  const packing = random.pick(['', '__attribute__((packed))']);
  const flag = random.pick(['0', '1', '(1ull << 62)']);
  const choice = random.pick([`state->${n}Next++`, 'hash_of(key)']);
  const keyOf = (slot: string) => `(char*)(${slot}.key & ~(uintptr_t)${flag})`;
  return {
    exports: ['Remember', 'Initial', 'Clear'],
    types: `typedef struct ${packing} {\n  ${random.pick(['uint8_t', 'uint32_t'])} length;\n  uintptr_t key;\n} ${n}Slot;`,
    fields: `${n}Slot ${n}Slots[${slots}];\n  unsigned ${n}Next, ${n}Last;`,
    cleanup: `${n}Empty(state);`,
    code: `
static void ${n}Empty(State* state) {
  for (int at = 0; at < ${slots}; at++) free(${keyOf(`state->${n}Slots[at]`)});
  memset(state->${n}Slots, 0, sizeof state->${n}Slots);
}

FUNCTION(${n}Remember) {
  ${takesText('key')}
  State* state = state_of(env);
  unsigned at = state->${n}Last = ${choice} % ${slots};
  char* old = ${keyOf(`state->${n}Slots[at]`)};
  ${slip({ kind: 'leak', sound: 'free(old);', when: 'old != NULL' })}
  size_t length = strlen(key);
  ${slip({ kind: 'heap overrun', sound: 'char* copy = malloc(length + 1);', wrong: 'char* copy = malloc(length);' })}
  strcpy(copy, key);
  state->${n}Slots[at] = (${n}Slot){length, (uintptr_t)copy | ${flag}};
  return ${random.pick(['NULL', 'number(env, length)', 'argv[0]'])};
}

FUNCTION(${n}Initial) {
  State* state = state_of(env);
  char* key = ${keyOf(`state->${n}Slots[state->${n}Last]`)};
  ${slip(refusal('null dereference', 'key == NULL', 'nothing is kept'))}
  return number(env, key[0]);
}

FUNCTION(${n}Clear) {
  ${n}Empty(state_of(env));
  return NULL;
}`,
  };
};
