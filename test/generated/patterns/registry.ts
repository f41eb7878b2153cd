import type { Pattern } from '../pattern.js';

/** Objects that are kept alive until they are given back, named by a ticket, or all let go. */
export const registry: Pattern = ({ random, name: n, slip }) => {
  const way = random.pick(['identity', 'ticket', 'all']);
  const head = `state->${n}Head`;
  const kept = `state->${n}Current`;
  const [opening, matches] = {
    identity: ['ARGUMENTS(1);', 'refers_to(env, item->reference, argv[0])'],
    ticket: [
      'ARGUMENTS(1);\n  uint32_t ticket;\n  if (!get_uint(env, argv[0], &ticket)) return NULL;',
      'item->ticket == ticket',
    ],
    all: ['', 'true'],
  }[way]!;
  const result =
    way === 'ticket' ? 'number(env, item->ticket)' : random.pick(['NULL', 'argv[0]', 'text(env, "kept")']);
  const takesObject = `ARGUMENTS(1);
  if (!expect(env, has_type(env, argv[0], napi_object), "expected an object")) return NULL;`;
  const hold = random.pick([
    'napi_create_reference(env, argv[0], 1, &reference)',
    'napi_create_reference(env, argv[0], 0, &reference) || napi_reference_ref(env, reference, NULL)',
  ]);
  const holds = `napi_ref reference;\n  if (${hold}) return fail(env, "it cannot be kept");`;
  return {
    exports: ['Keep', 'Release', 'Choose'],
    types: `typedef struct ${n}Item {\n  napi_ref reference;\n  uint32_t ticket;\n  struct ${n}Item* next;\n} ${n}Item;`,
    fields: `${n}Item* ${n}Head;\n  uint32_t ${n}Tickets;\n  napi_ref ${n}Current;`,
    cleanup: `for (${n}Item *item = ${head}, *next; item; item = next)
    next = item->next, napi_delete_reference(env, item->reference), free(item);
  if (${kept}) napi_delete_reference(env, ${kept});`,
    code: `
FUNCTION(${n}Keep) {
  ${takesObject}
  ${holds}
  State* state = state_of(env);
  ${n}Item* item = malloc(sizeof *item);
  *item = (${n}Item){reference, ++state->${n}Tickets, ${head}};
  ${head} = item;
  return ${result};
}

FUNCTION(${n}Release) {
  ${opening}
  State* state = state_of(env);
  for (${n}Item** link = &${head}; *link;) {
    ${n}Item* item = *link;
    if (!(${matches})) {
      link = &item->next;
      continue;
    }
    *link = item->next;
    ${slip({ kind: 'leaked reference', sound: 'napi_delete_reference(env, item->reference);' })}
    free(item);
    ${way === 'all' ? '' : 'break;'}
  }
  return NULL;
}

FUNCTION(${n}Choose) {
  ${takesObject}
  ${holds}
  State* state = state_of(env);
  ${slip({ kind: 'leaked reference', sound: `if (${kept}) napi_delete_reference(env, ${kept});`, when: `${kept} != NULL` })}
  ${kept} = reference;
  return NULL;
}`,
  };
};
