import { type Pattern, takesText } from '../pattern.js';

/** Functions on strings, which share the code that copies and releases them. */
export const words: Pattern = ({ random, name: n, slip, helper }) => {
  const allocate = random.pick(['malloc', `${n}Allocate`]);
  const entry = (name: string, result: string) => `FUNCTION(${n}${name}) {
  ARGUMENTS(1);
  char* copy = ${n}Copy(env, argv[0]);
  if (!copy) return NULL;
  napi_value result = ${result};
  ${slip({ kind: 'leak', sound: 'free(copy);' })}
  return result;
}`;
  return {
    exports: ['Hash', 'Echo', 'Trim'],
    code: `
${helper} void* ${n}Allocate(size_t size) {
  void* block = malloc(size);
  if (!block) abort();
  return block;
}

${helper} char* ${n}Copy(napi_env env, napi_value value) {
  char* scratch = ${allocate}(64);
  if (!get_text(env, value, scratch, 64)) {
    ${slip({ kind: 'leak', sound: 'free(scratch);' })}
    return NULL;
  }
  size_t length = strlen(scratch);
  ${slip({ kind: 'heap overrun', sound: 'size_t size = length + 1;', wrong: 'size_t size = length;' })}
  char* copy = ${allocate}(size);
  memcpy(copy, scratch, length);
  copy[length] = 0;
  free(scratch);
  return copy;
}

${entry('Hash', 'number(env, hash_of(copy))')}

${entry('Echo', 'text(env, copy)')}

FUNCTION(${n}Trim) {
  ${takesText('given')}
  char *copy = strdup(given), *start = copy;
  if (*start && *start <= '9') start++;
  napi_value result = text(env, start);
  ${slip({ kind: 'invalid free', sound: 'free(copy);', wrong: 'free(start);', when: 'start != copy' })}
  return result;
}`,
  };
};
