// Each callback that the addon registers is put behind a dispatcher, which notes it before it runs.
#include "napi/natives.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <vector>

#include "napi/given.h"
#include "probe.h"
#include "process/modules.h"

namespace probe {
namespace {

// Functions that an addon makes for each call can use these up. The rest then run unnamed.
constexpr size_t kMostNatives = 32768;

struct Native {
  napi_callback method, getter, setter;
  void* data;
  char name[96];
};

Native* natives;
std::atomic<size_t> native_count{0};
const Native* volatile last;
bool muted = false;
uint32_t call_count = 0;

// Initial-exec, since the general model may allocate when a signal handler first reads it.
[[gnu::tls_model("initial-exec")]] thread_local const Native* running;
[[gnu::tls_model("initial-exec")]] thread_local int depth;
thread_local napi_value unnamed_function;
thread_local Native* unnamed;

template <napi_callback Native::*kCallback>
napi_value Dispatch(napi_env env, napi_callback_info info) {
  void* data = nullptr;
  napi_get_cb_info(env, info, nullptr, nullptr, nullptr, &data);
  const auto* native = static_cast<const Native*>(data);
  call_count++;
  if (muted) return nullptr;
  const Native* outer = running;
  last = running = native;
  if (depth++ == 0) given::count = 0;
  const napi_value result = (native->*kCallback)(env, info);
  depth--;
  running = outer;
  return result;
}

Native* Add(napi_callback method, napi_callback getter, napi_callback setter, void* data) {
  const size_t index = native_count++;
  if (index >= kMostNatives) return nullptr;
  return &(natives[index] = Native{method, getter, setter, data, {}});
}

void Name(Native& native, const char* owner, const char* joint, const char* key, size_t length) {
  snprintf(native.name, sizeof native.name, "%s%s%.*s", owner, joint,
           static_cast<int>(length == NAPI_AUTO_LENGTH ? strlen(key) : length), key);
}

std::vector<napi_property_descriptor> Wrap(napi_env env, const char* owner, size_t count,
                                           const napi_property_descriptor* properties) {
  std::vector<napi_property_descriptor> wrapped(properties, properties + (properties ? count : 0));
  for (auto& property : wrapped) {
    char key[64] = "";
    if (property.utf8name) {
      snprintf(key, sizeof key, "%s", property.utf8name);
    } else {
      napi_get_value_string_utf8(env, property.name, key, sizeof key, nullptr);
    }
    if (!property.method && !property.getter && !property.setter) {
      NameNative(property.value, key);
      continue;
    }
    Native* native = Add(property.method, property.getter, property.setter, property.data);
    if (!native) continue;
    Name(*native, owner, !*owner ? "" : property.attributes & napi_static ? "." : "#", key, NAPI_AUTO_LENGTH);
    property.data = native;
    if (property.method) property.method = Dispatch<&Native::method>;
    if (property.getter) property.getter = Dispatch<&Native::getter>;
    if (property.setter) property.setter = Dispatch<&Native::setter>;
  }
  return wrapped;
}

napi_status CreateFunction(napi_env env, const char* name, size_t length, napi_callback callback, void* data,
                           napi_value* result) {
  Native* native = callback ? Add(callback, nullptr, nullptr, data) : nullptr;
  if (!native) return napi_create_function(env, name, length, callback, data, result);
  if (name) Name(*native, "", "", name, length);
  const napi_status status =
      napi_create_function(env, name, length, Dispatch<&Native::method>, native, result);
  unnamed = native;
  unnamed_function = status == napi_ok ? *result : nullptr;
  return status;
}

napi_status DefineProperties(napi_env env, napi_value object, size_t count,
                             const napi_property_descriptor* properties) {
  return napi_define_properties(env, object, count,
                                properties ? Wrap(env, "", count, properties).data() : nullptr);
}

napi_status DefineClass(napi_env env, const char* name, size_t length, napi_callback constructor, void* data,
                        size_t count, const napi_property_descriptor* properties, napi_value* result) {
  Native* native =
      name && constructor && (properties || !count) ? Add(constructor, nullptr, nullptr, data) : nullptr;
  if (!native) return napi_define_class(env, name, length, constructor, data, count, properties, result);
  Name(*native, "", "", name, length);
  return napi_define_class(env, name, length, Dispatch<&Native::method>, native, count,
                           Wrap(env, native->name, count, properties).data(), result);
}

const char* NameOf(const Native* native) { return native && native->name[0] ? native->name : nullptr; }

// muteNatives(muted): the addon's functions return undefined without running, which makes a control run.
void Mute(const Napi::CallbackInfo& info) { muted = info[0].ToBoolean(); }

// nativeCount(): how many functions the target has made through Node-API.
Napi::Value Count(const Napi::CallbackInfo& info) { return Napi::Number::New(info.Env(), native_count); }

// nativeCalls(): how often they have been called.
Napi::Value Calls(const Napi::CallbackInfo& info) { return Napi::Number::New(info.Env(), call_count); }

// lastNative(): string | undefined
Napi::Value Last(const Napi::CallbackInfo& info) {
  return LastNative() ? Napi::String::New(info.Env(), LastNative()) : info.Env().Undefined();
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("muteNatives", Napi::Function::New<Mute>(env));
  exports.Set("nativeCount", Napi::Function::New<Count>(env));
  exports.Set("nativeCalls", Napi::Function::New<Calls>(env));
  exports.Set("lastNative", Napi::Function::New<Last>(env));
}

const Part part(Export);

}  // namespace

const char* RunningNative() { return NameOf(running); }
const char* LastNative() { return NameOf(last); }
int NativeDepth() { return depth; }

void HookNatives() {
  void* table = mmap(nullptr, kMostNatives * sizeof(Native), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (table == MAP_FAILED) return;
  natives = static_cast<Native*>(table);
  RedirectHostSymbol("napi_create_function", reinterpret_cast<void*>(CreateFunction));
  RedirectHostSymbol("napi_define_properties", reinterpret_cast<void*>(DefineProperties));
  RedirectHostSymbol("napi_define_class", reinterpret_cast<void*>(DefineClass));
}

void* OwnData(void* data) {
  const auto* native = static_cast<const Native*>(data);
  return natives && native >= natives && native < natives + kMostNatives ? native->data : data;
}

bool IsUnnamedNative(napi_value function) { return function && function == unnamed_function; }

void NameNative(napi_value function, const char* name) {
  if (!IsUnnamedNative(function) || !name || !*name) return;
  Name(*unnamed, "", "", name, NAPI_AUTO_LENGTH);
  unnamed_function = nullptr;
}

}  // namespace probe
