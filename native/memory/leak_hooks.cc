// Tells the ledger of references, async work, handles and descriptors.
#include <dlfcn.h>
#include <malloc.h>
#include <node_api.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <iterator>
#include <utility>

#include "memory/leak.h"
#include "process/modules.h"

namespace probe::leak {
namespace {

bool IsTracking() { return heap::CurrentMode() == heap::Mode::kTrack; }

decltype(&napi_create_reference) create_reference;
decltype(&napi_delete_reference) delete_reference;
decltype(&napi_reference_ref) reference_ref;
decltype(&napi_reference_unref) reference_unref;
decltype(&napi_create_async_work) create_work;
decltype(&napi_create_external) create_external;
decltype(&napi_wrap) wrap;

napi_status CreateReference(napi_env env, napi_value value, uint32_t count, napi_ref* result) {
  const napi_status status = create_reference(env, value, count, result);
  if (status == napi_ok && count > 0) Acquired(Resource::kReference, *result, 0, __builtin_return_address(0));
  return status;
}

napi_status ReferenceRef(napi_env env, napi_ref reference, uint32_t* result) {
  const napi_status status = reference_ref(env, reference, result);
  if (status == napi_ok) Acquired(Resource::kHold, reference, 0, __builtin_return_address(0));
  return status;
}

napi_status ReferenceUnref(napi_env env, napi_ref reference, uint32_t* result) {
  uint32_t count;
  if (!result) result = &count;
  const napi_status status = reference_unref(env, reference, result);
  if (IsTracking() && status == napi_ok) Release(reference, *result);
  return status;
}

// Work is one block of Node's, so it leaves the ledger when that is freed. As a block, lost work does not
// keep its data reachable.
napi_status CreateWork(napi_env env, napi_value resource, napi_value name,
                       napi_async_execute_callback execute, napi_async_complete_callback complete, void* data,
                       napi_async_work* result) {
  const napi_status status = create_work(env, resource, name, execute, complete, data, result);
  if (IsTracking() && status == napi_ok)
    Acquired(Resource::kWork, *result, malloc_usable_size(*result), __builtin_return_address(0));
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

void Opened(int descriptor, void* caller) {
  Acquired(Resource::kDescriptor, reinterpret_cast<void*>(intptr_t{descriptor}), 0, caller);
}

// Each takes at most six integers or pointers, and gives a descriptor.
constexpr const char* kOpeners[] = {
    "open",           "open64",   "__open_2",   "__open64_2",    "openat",
    "openat64",       "creat",    "creat64",    "dup",           "socket",
    "eventfd",        "mkstemp",  "mkstemp64",  "epoll_create1", "memfd_create",
    "epoll_create",   "mkostemp", "mkostemp64", "inotify_init",  "inotify_init1",
    "timerfd_create", "signalfd", "shm_open",   "uv_fs_open"};
using Opener = int (*)(long, long, long, long, long, long);
Opener openers[std::size(kOpeners)];

template <size_t kIndex>
int Open(long first, long second, long third, long fourth, long fifth, long sixth) {
  const int descriptor = openers[kIndex](first, second, third, fourth, fifth, sixth);
  if (descriptor >= 0) Opened(descriptor, __builtin_return_address(0));
  return descriptor;
}

int OpenedPair(int status, const int ends[2], void* caller) {
  for (int end = 0; status == 0 && end < 2; end++) Opened(ends[end], caller);
  return status;
}

int Pipe(int ends[2]) { return OpenedPair(pipe(ends), ends, __builtin_return_address(0)); }
int Pipe2(int ends[2], int flags) {
  return OpenedPair(pipe2(ends, flags), ends, __builtin_return_address(0));
}

int SocketPair(int domain, int type, int protocol, int ends[2]) {
  return OpenedPair(socketpair(domain, type, protocol, ends), ends, __builtin_return_address(0));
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

void Acquired(Resource resource, const void* address, size_t bytes, void* caller) {
  if (!IsTracking()) return;
  const int error = errno;
  if (heap::Stack stack; heap::Capture(reinterpret_cast<uintptr_t>(caller), heap::Through::kAnything, stack))
    Add(resource, address, bytes, stack);
  errno = error;
}

void InstallHooks() {
  Redirect("napi_create_reference", create_reference, CreateReference);
  Redirect("napi_delete_reference", delete_reference, DeleteReference);
  Redirect("napi_reference_ref", reference_ref, ReferenceRef);
  Redirect("napi_reference_unref", reference_unref, ReferenceUnref);
  Redirect("napi_create_async_work", create_work, CreateWork);
  Redirect("napi_create_external", create_external, CreateExternal);
  Redirect("napi_wrap", wrap, Wrap);
  HookOpeners(std::make_index_sequence<std::size(kOpeners)>());
  HookImport(Scope::kTarget, "pipe", reinterpret_cast<void*>(Pipe));
  HookImport(Scope::kTarget, "pipe2", reinterpret_cast<void*>(Pipe2));
  HookImport(Scope::kTarget, "socketpair", reinterpret_cast<void*>(SocketPair));
}

}  // namespace probe::leak
