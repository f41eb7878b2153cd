import { type Pattern, refusal } from '../pattern.js';

/** A block of bytes that is opened, used and closed, beside tokens that are handles of another type. */
export const handle: Pattern = ({ random, name: n, slip, helper }) => {
  const form = random.pick(['external', 'wrapped', 'class']);
  const clearsPointer = random.chance(0.5);
  const isCheckShared = random.chance(0.4);
  const afterClose = (goesOn = 'true') =>
    slip({
      ...refusal(clearsPointer ? 'null after close' : 'use after free', '!box->is_open', 'it is closed'),
      when: `!box->is_open && ${goesOn}`,
      isOneIfEverywhere: !clearsPointer,
    });
  const tag = random.next();
  const holder = (data: string, finalizer: string) =>
    form === 'external'
      ? `napi_create_external(env, ${data}, ${finalizer}, NULL, &made)`
      : `napi_create_object(env, &made) || napi_wrap(env, made, ${data}, ${finalizer}, NULL, NULL)`;
  const hold = (data: string, finalizer: string, call = holder(data, finalizer)) => `if (${call}) {
    ${finalizer}(env, ${data}, NULL);
    return fail(env, "no handle could be made");
  }`;
  const [subject, index] = form === 'class' ? ['self', 'argv[0]'] : ['argv[0]', 'argv[1]'];
  const opening = (finder: string) => `ARGUMENTS(2);
  ${n}Box* box = ${n}${finder}(env, ${subject});
  if (!box) return NULL;`;
  const usable = opening(isCheckShared ? 'Usable' : 'Find');
  const ownCheck = (goesOn?: string) => (isCheckShared ? '' : afterClose(goesOn));
  // The check comes after the refusals, since a call that is refused does no harm without it.
  // A closed box has no block to overrun.
  const takesIndex = (kind: string) => `uint32_t at;
  if (!get_uint(env, ${index}, &at)) return NULL;
  if (at > box->size) return fail(env, "out of range");
  ${ownCheck('at < box->size')}
  ${slip({ ...refusal(kind, 'at == box->size', 'out of range'), when: 'at == box->size && box->is_open' })}`;
  const foreign = refusal('foreign object', `!has_tag(env, value, ${tag})`, 'expected a box');
  const methods = ['First', 'Get', 'Put', 'Close'];
  return {
    exports: form === 'class' ? ['Token'] : ['Open', 'Token', ...methods],
    setup:
      form === 'class'
        ? `DEFINE_CLASS(exports, "${n[0].toUpperCase()}${n.slice(1)}", ${n}Open, ${methods.map((method) => `METHOD("${method.toLowerCase()}", ${n}${method})`).join(', ')});`
        : '',
    code: `
typedef struct {
  uint8_t* bytes;
  uint32_t size;
  int is_open;
} ${n}Box;

static void ${n}Drop(napi_env env, void* data, void* hint) {
  ${n}Box* box = data;
  ${clearsPointer ? 'free(box->bytes);' : 'if (box->is_open) free(box->bytes);'}
  free(box);
}

static void ${n}DropToken(napi_env env, void* data, void* hint) { free(data); }

FUNCTION(${n}Open) {
  ARGUMENTS(1);
  ${form === 'class' ? 'napi_value target = NULL;\n  if (napi_get_new_target(env, info, &target) || !target) return fail(env, "use new");' : ''}
  uint32_t size;
  if (!get_uint(env, argv[0], &size)) return NULL;
  size = size % ${random.pick([4, 8, 16])} + 1;
  ${n}Box* box = malloc(sizeof *box);
  *box = (${n}Box){calloc(size, 1), size, 1};
  napi_value made = self;
  ${hold('box', `${n}Drop`, form === 'class' ? `napi_wrap(env, self, box, ${n}Drop, NULL, NULL)` : undefined)}
  return with_tag(env, made, ${tag});
}

FUNCTION(${n}Token) {
  void* token = memset(malloc(32), 0x5a, 32);
  napi_value made;
  ${hold('token', `${n}DropToken`)}
  return with_tag(env, made, ${tag + 1});
}

${helper} ${n}Box* ${n}Find(napi_env env, napi_value value) {
  void* data;
  if (${form === 'external' ? 'napi_get_value_external' : 'napi_unwrap'}(env, value, &data)) return fail(env, "expected a box");
  ${form === 'class' ? foreign.sound : slip({ ...foreign, when: `has_tag(env, value, ${tag + 1})` })}
  return data;
}
${
  isCheckShared
    ? `
${helper} ${n}Box* ${n}Usable(napi_env env, napi_value value) {
  ${n}Box* box = ${n}Find(env, value);
  if (!box) return NULL;
  ${afterClose()}
  return box;
}`
    : ''
}

FUNCTION(${n}First) {
  ${usable}
  ${ownCheck()}
  return number(env, box->bytes[0]);
}

FUNCTION(${n}Get) {
  ${usable}
  ${takesIndex('heap overread')}
  return number(env, box->bytes[at]);
}

FUNCTION(${n}Put) {
  ${usable}
  ${takesIndex('heap overrun')}
  box->bytes[at] = 7;
  return NULL;
}

FUNCTION(${n}Close) {
  ${opening('Find')}
  ${clearsPointer ? '' : slip(refusal('double free', '!box->is_open', 'it is closed'))}
  free(box->bytes);
  ${clearsPointer ? 'box->bytes = NULL;' : ''}
  box->is_open = 0;
  return NULL;
}`,
  };
};
