import { type Pattern, refusal } from '../pattern.js';

const takesBytes = `ARGUMENTS(2);
  Bytes input;
  if (!get_bytes(env, argv[0], &input)) return NULL;`;

/** Functions that read, change and copy the bytes of their arguments. */
export const codec: Pattern = ({ random, name: n, slip, helper }) => {
  const block = random.pick([8, 16, 32]);
  const takesOffset = (kind: string) => `uint32_t at;
  if (!get_uint(env, argv[1], &at)) return NULL;
  if (at > input.length) return fail(env, "out of range");
  if (input.length == 0) return fail(env, "it is empty");
  ${slip(refusal(kind, 'at == input.length', 'out of range'))}`;
  return {
    exports: ['Read', 'Write', 'Pad', 'Parse', 'Lead', 'Tail'],
    code: `
FUNCTION(${n}Read) {
  ${takesBytes}
  ${takesOffset('buffer overread')}
  return number(env, input.data[at]);
}

FUNCTION(${n}Write) {
  ${takesBytes}
  ${takesOffset('buffer overrun')}
  input.data[at] = 1;
  return NULL;
}

FUNCTION(${n}Pad) {
  ${takesBytes}
  size_t used = input.length % ${block};
  uint8_t* padded = malloc(${block * 2});
  if (used) memcpy(padded, input.data, used);
  ${slip({ kind: 'uninitialised result', sound: `memset(padded + used, 0, ${block * 2} - used);` })}
  napi_value result = NULL;
  napi_create_buffer_copy(env, ${block * 2}, padded, NULL, &result);
  free(padded);
  return result;
}

FUNCTION(${n}Parse) {
  ${takesBytes}
  uint32_t* counts = calloc(${block}, sizeof *counts);
  for (size_t at = 0; at < input.length && at < 64; at++) counts[input.data[at] % ${block}]++;
  if (input.length % 2) {
    ${slip({ kind: 'leak', sound: 'free(counts);' })}
    return fail(env, "expected pairs of bytes");
  }
  uint32_t zeros = counts[0];
  free(counts);
  return number(env, zeros);
}

${helper} const uint8_t* ${n}Elements(napi_env env, napi_value value, size_t* count) {
  void* data = NULL;
  *count = 1;
  napi_status status = napi_get_typedarray_info(env, value, NULL, count, &data, NULL, NULL);
  ${slip(refusal('ignored status', 'status != napi_ok', 'expected a typed array'))}
  if (*count == 0) fail(env, "it is empty");
  return data;
}

FUNCTION(${n}Lead) {
  ARGUMENTS(1);
  size_t count;
  const uint8_t* elements = ${n}Elements(env, argv[0], &count);
  return has_thrown(env) ? NULL : number(env, elements[0]);
}

FUNCTION(${n}Tail) {
  ARGUMENTS(1);
  size_t count;
  const uint8_t* elements = ${n}Elements(env, argv[0], &count);
  return has_thrown(env) ? NULL : number(env, elements[count - 1]);
}`,
  };
};
