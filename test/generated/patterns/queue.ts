import { type Pattern, refusal, takesNumber } from '../pattern.js';

/** Numbers that wait in a list until they are taken, with or without a bound. */
export const queue: Pattern = ({ random, name: n, slip }) => {
  const bound = random.pick([0, 2, 5000]);
  const head = `state->${n}Head`;
  const count = `state->${n}Count`;
  const isFull = `${count} >= ${bound}`;
  const whenFull = refusal('assertion', isFull, 'it is full');
  const link = random.pick([
    `node->next = ${head};\n  ${head} = node;`,
    `*(${head} ? &state->${n}Tail->next : &${head}) = node;\n  state->${n}Tail = node;`,
  ]);
  return {
    exports: ['Push', 'Peek', 'Take'],
    types: `typedef struct ${n}Node {\n  struct ${n}Node* next;\n  uint32_t value;\n} ${n}Node;`,
    fields: `${n}Node *${n}Head, *${n}Tail;\n  unsigned ${n}Count;`,
    cleanup: `for (${n}Node *node = ${head}, *next; node; node = next) next = node->next, free(node);`,
    code: `
FUNCTION(${n}Push) {
  ${takesNumber('value')}
  State* state = state_of(env);
  ${bound ? slip({ ...whenFull, wrong: `assert(!(${isFull}));` }) : ''}
  ${n}Node* node = malloc(sizeof *node);
  *node = (${n}Node){NULL, value};
  ${link}
  ${count}++;
  return ${random.pick(['NULL', `number(env, ${count})`, 'argv[0]'])};
}

FUNCTION(${n}Peek) {
  State* state = state_of(env);
  ${slip(refusal('null dereference', `${head} == NULL`, 'it is empty'))}
  return number(env, ${head}->value);
}

FUNCTION(${n}Take) {
  State* state = state_of(env);
  ${n}Node* node = ${head};
  ${slip(refusal('null dereference', 'node == NULL', 'it is empty'))}
  ${head} = node->next;
  ${count}--;
  ${slip(
    random.pick(
      [
        { kind: 'leak', wrong: 'uint32_t value = node->value;' },
        {
          kind: 'use after free',
          wrong: 'free(node);\nuint32_t value = ((volatile typeof(*node)*)node)->value;',
        },
      ].map((way) => ({ ...way, sound: 'uint32_t value = node->value;\nfree(node);' })),
    ),
  )}
  return number(env, value);
}`,
  };
};
