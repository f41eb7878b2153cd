// Tells the ledger of references, handles and descriptors.
#include <dlfcn.h>
#include <node_api.h>

#include <cerrno>
#include <iterator>
#include <utility>

#include "memory/leak.h"
#include "process/modules.h"

namespace probe::leak {
namespace {

bool IsTracking() { return heap::CurrentMode() == heap::Mode::kTrack; }

void Acquired(Resource resource, const void* address, void* caller) {
  const int error = errno;
  if (heap::Stack stack; heap::Capture(reinterpret_cast<uintptr_t>(caller), heap::Through::kAnything, stack))
    Add(resource, address, 0, stack);
  errno = error;
}

decltype(&napi_create_reference) create_reference;
decltype(&napi_delete_reference) delete_reference;
decltype(&napi_create_external) create_external;
decltype(&napi_wrap) wrap;

napi_status CreateReference(napi_env env, napi_value value, uint32_t count, napi_ref* result) {
  const napi_status status = create_reference(env, value, count, result);
  if (IsTracking() && status == napi_ok && count > 0)
    Acquired(Resource::kReference, *result, __builtin_return_address(0));
  return status;
}

napi_status DeleteReference(napi_env env, napi_ref reference) {
  if (IsTracking()) Remove(reference, /*clear=*/false);
  return delete_reference(env, reference);
}

napi_status CreateExternal(napi_env env, void* data, napi_finalize finalize, void* hint, napi_value* result) {
  if (IsTracking()) HandOver(data);
  return create_external(env, data, finalize, hint, result);
}

napi_status Wrap(napi_env env, napi_value object, void* data, napi_finalize finalize, void* hint,
                 napi_ref* result) {
  if (IsTracking()) HandOver(data);
  return wrap(env, object, data, finalize, hint, result);
}

// Each takes at most four integers or pointers, and gives a descriptor.
constexpr const char* kOpeners[] = {"open",     "open64",  "__open_2",  "__open64_2",    "openat",
                                    "openat64", "creat",   "creat64",   "dup",           "socket",
                                    "eventfd",  "mkstemp", "mkstemp64", "epoll_create1", "memfd_create"};
using Opener = int (*)(long, long, long, long);
Opener openers[std::size(kOpeners)];

template <size_t kIndex>
int Open(long first, long second, long third, long fourth) {
  const int descriptor = openers[kIndex](first, second, third, fourth);
  if (IsTracking() && descriptor >= 0)
    Acquired(Resource::kDescriptor, reinterpret_cast<void*>(intptr_t{descriptor}),
             __builtin_return_address(0));
  return descriptor;
}

template <size_t... kIndices>
void HookOpeners(std::index_sequence<kIndices...>) {
  const Opener hooks[] = {Open<kIndices>...};
  for (const size_t index : {kIndices...}) {
    openers[index] = reinterpret_cast<Opener>(dlsym(RTLD_DEFAULT, kOpeners[index]));
    if (openers[index]) HookImport(Scope::kTarget, kOpeners[index], reinterpret_cast<void*>(hooks[index]));
  }
}

template <typename Function>
void Redirect(const char* name, Function*& next, Function* hook) {
  next = reinterpret_cast<Function*>(RedirectHostSymbol(name, reinterpret_cast<void*>(hook)));
}

}  // namespace

void InstallHooks() {
  Redirect("napi_create_reference", create_reference, CreateReference);
  Redirect("napi_delete_reference", delete_reference, DeleteReference);
  Redirect("napi_create_external", create_external, CreateExternal);
  Redirect("napi_wrap", wrap, Wrap);
  HookOpeners(std::make_index_sequence<std::size(kOpeners)>());
}

}  // namespace probe::leak
