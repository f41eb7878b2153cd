// Stands between the addon and Node-API. Outside a traced call each hook only passes the call on.
#include <cstring>
#include <type_traits>

#include "napi/given_hooks.h"
#include "napi/natives.h"
#include "napi/trace.h"
#include "probe.h"
#include "process/modules.h"

namespace probe {
namespace {

using trace::active;
using trace::kOther;
using trace::NodeOf;
using trace::Write;

template <typename Last>
long AnswerIn(Last last) {
  if constexpr (std::is_same_v<Last, bool*> || std::is_same_v<Last, napi_valuetype*>) return last ? *last : 0;
  return 0;
}

template <typename Argument>
void Collect(Argument argument, int& skip, int& node) {
  if constexpr (std::is_same_v<Argument, napi_value>) {
    if (skip-- == 0) node = NodeOf(argument);
  }
}

template <typename Argument>
void CollectText(Argument argument, const char*& text) {
  if constexpr (std::is_same_v<Argument, const char*>) text = argument ? argument : "";
}

long OffsetOf(void* code) {
  const auto address = reinterpret_cast<uintptr_t>(code);
  return address - ModuleAt(address).bias;
}

// A function that asks about, or uses, one value: the `kAsked`th among its parameters.
template <auto kReal, int kAsked>
struct Question;

template <typename... Arguments, napi_status (*kReal)(napi_env, Arguments...), int kAsked>
struct Question<kReal, kAsked> {
  static inline const char* name;

  static napi_status Hook(napi_env env, Arguments... arguments) {
    if (!active && !given::wanted) return kReal(env, arguments...);
    int skip = kAsked, node = kOther;
    if (active) (Collect(arguments, skip, node), ...);
    const napi_status status = kReal(env, arguments...);
    if (given::wanted && status == napi_ok) given::Read(given::From<kReal>{}, env, node, arguments...);
    if (!active) return status;
    long answer = 0;
    if (status == napi_ok) ((answer = AnswerIn(arguments)), ...);
    if (status != napi_ok) answer = OffsetOf(__builtin_return_address(0));
    const char* message = "";
    if constexpr (kAsked < 0) (CollectText(arguments, message), ...);
    // A JavaScript wrapper passes the handle that it keeps, which is none of its own caller's values.
    constexpr bool kUnwraps = std::is_same_v<void(Arguments...), void(napi_value, void**)>;
    const bool is_followed = node != kOther || (kUnwraps && trace::HasCallers());
    // Of other values only the failures matter; calls about no value are events in themselves.
    if (is_followed || status != napi_ok || kAsked < 0) Write(name, node, status, answer, message);
    constexpr bool kGivesPointer = (std::is_same_v<Arguments, void**> || ...);
    if (kAsked < 0 || (is_followed && (status != napi_ok || kGivesPointer)))
      trace::WriteCallers(__builtin_return_address(0));
    return status;
  }
};

struct KeyText {
  char text[65] = "";
  KeyText(napi_env, const char* key) { strncpy(text, key ? key : "", sizeof text - 1); }
  KeyText(napi_env, uint32_t) { strcpy(text, "[]"); }
  KeyText(napi_env env, napi_value key) {
    napi_valuetype type = napi_undefined;
    if (key) napi_typeof(env, key, &type);
    if (type == napi_string) napi_get_value_string_utf8(env, key, text, sizeof text, nullptr);
    if (type == napi_number) strcpy(text, "[]");
  }
};

// A function that reads a property, or asks whether there is one.
template <auto kReal>
struct Property;

template <typename Key, typename Result, napi_status (*kReal)(napi_env, napi_value, Key, Result*)>
struct Property<kReal> {
  static inline const char* name;

  static napi_status Hook(napi_env env, napi_value object, Key key, Result* result) {
    if (!active) return kReal(env, object, key, result);
    const int node = NodeOf(object);
    // Before the real call, whose error information must be the last that Node-API set.
    const KeyText text(env, key);
    const napi_status status = kReal(env, object, key, result);
    long part = 0;
    if constexpr (std::is_same_v<Result, napi_value>) {
      if (status == napi_ok && node != kOther) part = trace::AddPart(*result);
    }
    if (node != kOther || status != napi_ok) Write(name, node, status, part, text.text);
    return status;
  }
};

napi_status GetCallbackInfo(napi_env env, napi_callback_info info, size_t* argc, napi_value* argv,
                            napi_value* self, void** data) {
  const size_t room = argc && argv ? *argc : 0;
  const napi_status status = napi_get_cb_info(env, info, argc, argv, self, data);
  if (status != napi_ok) return status;
  if (data) *data = OwnData(*data);
  if (active) trace::Arguments(env, info, room, argv, self);
  return status;
}

napi_status SetNamedProperty(napi_env env, napi_value object, const char* key, napi_value value) {
  NameNative(value, key);
  return napi_set_named_property(env, object, key, value);
}

napi_status SetProperty(napi_env env, napi_value object, napi_value key, napi_value value) {
  if (IsUnnamedNative(value)) NameNative(value, KeyText(env, key).text);
  return napi_set_property(env, object, key, value);
}

napi_status OpenScope(napi_env env, napi_handle_scope* scope) {
  if (active) trace::OpenScope();
  return napi_open_handle_scope(env, scope);
}

napi_status CloseScope(napi_env env, napi_handle_scope scope) {
  if (active) trace::CloseScope();
  return napi_close_handle_scope(env, scope);
}

template <typename Hooked>
void Install(const char* name) {
  Hooked::name = name;
  RedirectHostSymbol(name, reinterpret_cast<void*>(Hooked::Hook));
}

#define QUESTION(function) Install<Question<function, 0>>(#function)
#define ABOUT_SECOND(function) Install<Question<function, 1>>(#function)
#define EVENT(function) Install<Question<function, -1>>(#function)
#define PROPERTY(function) Install<Property<function>>(#function)
#define REPLACE(function, hook) RedirectHostSymbol(#function, reinterpret_cast<void*>(hook))

void HookQuestions() {
  QUESTION(napi_typeof), QUESTION(napi_instanceof), QUESTION(napi_check_object_type_tag);
  QUESTION(napi_unwrap), QUESTION(napi_remove_wrap), QUESTION(napi_get_value_external);
  QUESTION(napi_get_value_double), QUESTION(napi_get_value_int32), QUESTION(napi_get_value_uint32);
  QUESTION(napi_get_value_int64), QUESTION(napi_get_value_bool), QUESTION(napi_get_date_value);
  QUESTION(napi_get_value_bigint_int64), QUESTION(napi_get_value_bigint_uint64);
  QUESTION(napi_get_value_bigint_words), QUESTION(napi_get_value_string_utf8);
  QUESTION(napi_get_value_string_latin1), QUESTION(napi_get_value_string_utf16);
  QUESTION(napi_get_buffer_info), QUESTION(napi_get_arraybuffer_info), QUESTION(napi_get_typedarray_info);
  QUESTION(napi_get_dataview_info), QUESTION(napi_get_array_length), QUESTION(napi_get_property_names);
  QUESTION(napi_is_array), QUESTION(napi_is_arraybuffer), QUESTION(napi_is_buffer), QUESTION(napi_is_date);
  QUESTION(napi_is_typedarray), QUESTION(napi_is_dataview), QUESTION(napi_create_reference);
  QUESTION(napi_coerce_to_bool), QUESTION(napi_coerce_to_number), QUESTION(napi_coerce_to_string);
  QUESTION(napi_coerce_to_object), QUESTION(napi_new_instance), QUESTION(napi_create_threadsafe_function);
  ABOUT_SECOND(napi_call_function), ABOUT_SECOND(napi_make_callback);
  PROPERTY(napi_get_named_property), PROPERTY(napi_get_property), PROPERTY(napi_get_element);
  PROPERTY(napi_has_named_property), PROPERTY(napi_has_property), PROPERTY(napi_has_own_property);
  EVENT(napi_throw), EVENT(napi_throw_error), EVENT(napi_throw_type_error), EVENT(napi_throw_range_error);
  EVENT(napi_get_and_clear_last_exception);
}

// hookNodeApi()
void HookNodeApi(const Napi::CallbackInfo&) {
  REPLACE(napi_get_cb_info, GetCallbackInfo);
  REPLACE(napi_set_named_property, SetNamedProperty);
  REPLACE(napi_set_property, SetProperty);
  REPLACE(napi_open_handle_scope, OpenScope);
  REPLACE(napi_close_handle_scope, CloseScope);
  HookQuestions();
  HookNatives();
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("hookNodeApi", Napi::Function::New<HookNodeApi>(env));
}

const Part part(Export);

}  // namespace
}  // namespace probe
