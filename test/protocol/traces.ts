const lines = (text: string) =>
  text
    .replace(/^\n/, '')
    .replace(/^ +/gm, '')
    .replace(/(?<= -?\d+)$/gm, ' ');

/** As the probe wrote them for `paginate` and `schedule` of the fixture signatures.c, and `area` of cursor.cc. */
export const TRACES = {
  options: lines(`
    napi_get_cb_info -1 0 1
    napi_typeof 1 0 6
    napi_get_named_property 1 0 64 itemTotal
    napi_get_value_uint32 64 0 0
    napi_typeof 1 0 6
    napi_get_named_property 1 0 65 layout
    napi_typeof 65 0 6
    napi_get_named_property 65 0 66 rowCount
    napi_get_value_uint32 66 0 0
  `),
  optionsRefused: lines(`
    napi_get_cb_info -1 0 1
    napi_typeof 1 0 6
    napi_get_named_property 1 0 64 itemTotal
    napi_get_value_uint32 64 0 0
    napi_typeof 1 0 6
    napi_get_named_property 1 0 65 layout
    napi_typeof 65 0 6
    napi_get_named_property 65 0 66 rowCount
    napi_get_value_uint32 66 6 0
    napi_throw_error -1 0 0
  `),
  sevenTypes: lines(`
    napi_get_cb_info -1 0 7
    napi_get_value_string_utf8 1 0 0
    napi_is_buffer 2 0 1
    napi_get_buffer_info 2 0 0
    napi_get_value_bool 3 0 1
    napi_get_value_bigint_uint64 4 0 1
    napi_get_array_length 5 0 0
    napi_typeof 6 0 7
    napi_get_value_uint32 7 0 0
  `),
  sevenTypesRefused: lines(`
    napi_get_cb_info -1 0 7
    napi_get_value_string_utf8 1 0 0
    napi_is_buffer 2 0 0
    napi_throw_error -1 0 0
  `),
  addonApi: lines(`
    napi_get_cb_info -1 0 6
    napi_typeof 1 0 3
    napi_typeof 2 0 3
    napi_get_value_double 1 0 0
    napi_get_value_double 2 0 0
  `),
};
