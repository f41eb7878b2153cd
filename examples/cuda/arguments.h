// Turns JavaScript arguments into a C function's, by their C types. As in JCuda, a result comes back in the
// first element of an array, `null` is a null pointer, and the status is the return value.
#pragma once

#include <napi.h>

#include <string>
#include <tuple>
#include <type_traits>

// What a handle's object holds. Destroying the handle empties it.
struct Slot {
  void* handle;
};

template <typename T>
constexpr bool kIsHandle = false;

template <typename T>
const napi_type_tag* TagOf() {
  static const napi_type_tag tag{reinterpret_cast<uint64_t>(&tag), 0};
  return &tag;
}

template <typename T>
Napi::Value ToJavaScript(Napi::Env env, T value) {
  if constexpr (kIsHandle<T>) {
    auto object = Napi::External<Slot>::New(env, new Slot{value}, [](Napi::Env, Slot* slot) { delete slot; });
    object.TypeTag(TagOf<T>());
    return object;
  } else if constexpr (std::is_same_v<T, const char*>) {
    return Napi::String::New(env, value);
  } else if constexpr (std::is_same_v<T, void*> || std::is_same_v<T, unsigned long long>) {
    return Napi::BigInt::New(env, (uint64_t)value);
  } else {
    return Napi::Number::New(env, value);
  }
}

// A number, an enumerator, or a device pointer, which is a bigint.
template <typename T, typename = void>
struct Argument {
  explicit Argument(Napi::Value given) {
    bool lossless;
    if constexpr (std::is_same_v<T, void*> || std::is_same_v<T, unsigned long long>) {
      value = (T)given.As<Napi::BigInt>().Uint64Value(&lossless);
    } else {
      value = static_cast<T>(given.As<Napi::Number>().Int64Value());
    }
  }
  T Get() { return value; }
  void Return() {}
  T value;
};

template <typename T>
struct Argument<T, std::enable_if_t<kIsHandle<T>>> {
  explicit Argument(Napi::Value given) {
    if (given.IsNull()) return;
    if (!given.IsExternal() || !given.As<Napi::External<Slot>>().CheckTypeTag(TagOf<T>()))
      throw Napi::TypeError::New(given.Env(), "expected a handle of the right kind, or null");
    slot = given.As<Napi::External<Slot>>().Data();
  }
  T Get() { return slot ? static_cast<T>(slot->handle) : nullptr; }
  void Return() {}
  Slot* slot = nullptr;
};

template <typename T>
struct Argument<T*, std::enable_if_t<!kIsHandle<T*> && !std::is_void_v<T> && !std::is_const_v<T>>> {
  explicit Argument(Napi::Value given) : array(given) {
    if (!given.IsNull() && !given.IsArray())
      throw Napi::TypeError::New(given.Env(), "expected an array for the result, or null");
  }
  T* Get() { return array.IsNull() ? nullptr : &value; }
  void Return() {
    if (!array.IsNull()) array.As<Napi::Array>().Set(0u, ToJavaScript(array.Env(), value));
  }
  Napi::Value array;
  T value{};
};

template <>
struct Argument<const char*> {
  explicit Argument(Napi::Value given) : text(given.As<Napi::String>()) {}
  const char* Get() { return text.c_str(); }
  void Return() {}
  std::string text;
};

// Host memory.
struct Bytes {
  uint8_t* data;
  size_t length;
};

template <>
struct Argument<Bytes> {
  explicit Argument(Napi::Value given) {
    if (!given.IsBuffer()) throw Napi::TypeError::New(given.Env(), "expected a Buffer");
    const auto buffer = given.As<Napi::Buffer<uint8_t>>();
    bytes = {buffer.Data(), buffer.ByteLength()};
  }
  Bytes Get() { return bytes; }
  void Return() {}
  Bytes bytes;
};

// A handle that the call destroys.
template <typename T>
struct Last {
  T handle;
};

template <typename T>
struct Argument<Last<T>> : Argument<T> {
  using Argument<T>::Argument;
  Last<T> Get() { return {Argument<T>::Get()}; }
  void Return() {
    if (this->slot) this->slot->handle = nullptr;
  }
};

template <typename Status, typename... Parameters>
Napi::Value Call(const Napi::CallbackInfo& info, Status (*function)(Parameters...)) {
  [[maybe_unused]] size_t next = 0;
  std::tuple<Argument<Parameters>...> arguments{Argument<Parameters>(info[next++])...};
  const int status = std::apply([&](auto&... each) { return function(each.Get()...); }, arguments);
  if (status == 0) std::apply([](auto&... each) { (each.Return(), ...); }, arguments);
  return Napi::Number::New(info.Env(), status);
}
