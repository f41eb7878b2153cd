// The sandbox as JavaScript and the fork server see it.
#include "sandbox/sandbox.h"

#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "probe.h"
#include "sandbox/layers.h"

namespace probe {
namespace {

using namespace sandbox;

thread_local bool own_fork_under_way = false;

// A filter has no state and cannot tell whose fork() it sees. This runs first in each of them.
void RefuseForeignFork() {
  thread_local bool refused = false;
  if (own_fork_under_way || refused) return;
  if (FilterForksOfThisThread()) abort();
  refused = true;
}

Failure GuardForks(int landlock_abi) {
  if (landlock_abi < kAbiWithScopes) return "a confined process may fork only under Landlock ABI 6 or later";
  errno = pthread_atfork(RefuseForeignFork, nullptr, nullptr);
  return errno == 0 ? Failure{} : SystemFailure("pthread_atfork");
}

// The folder has a link for each thread, besides the two of any folder.
Failure RequireOneThread() {
  struct stat tasks;
  if (stat("/proc/self/task", &tasks) != 0) return SystemFailure("/proc/self/task");
  return tasks.st_nlink == 3 ? Failure{} : "other threads are running, which Landlock would not bind";
}

// libuv batches its polling through an io_uring if it could make one, and aborts when that is refused later.
// Made again under the filter, the loop does without.
Failure RenewLoop(Napi::Env env) {
  uv_loop_t* loop = nullptr;
  if (napi_get_uv_event_loop(env, &loop) != napi_ok) return "no event loop";
  const int status = uv_loop_fork(loop);
  return status == 0 ? Failure{} : std::string("uv_loop_fork: ") + uv_strerror(status);
}

bool ReadPaths(Napi::Value list, std::vector<std::string>& paths) {
  if (!list.IsArray()) return false;
  const auto array = list.As<Napi::Array>();
  for (uint32_t index = 0, length = array.Length(); index < length; index++) {
    const Napi::Value path = array.Get(index);
    if (!path.IsString()) return false;
    paths.push_back(path.As<Napi::String>());
  }
  return true;
}

std::optional<Policy> ParsePolicy(Napi::Env env, Napi::Value json) {
  const auto parse = env.Global().Get("JSON").As<Napi::Object>().Get("parse").As<Napi::Function>();
  const Napi::Value parsed = parse.Call({json});
  if (env.IsExceptionPending()) {
    env.GetAndClearPendingException();
    return {};
  }
  if (!parsed.IsObject()) return {};
  const auto fields = parsed.As<Napi::Object>();
  Policy policy;
  if (!ReadPaths(fields.Get("read"), policy.read) || !ReadPaths(fields.Get("write"), policy.write)) return {};
  ReadPaths(fields.Get("list"), policy.list);
  const Napi::Value sockets = fields.Get("unixSockets"), abi = fields.Get("maxLandlockAbi");
  if (sockets.IsString()) policy.unix_sockets = ParseUnixSockets(sockets.As<Napi::String>());
  policy.gpu = fields.Get("gpu").ToBoolean();
  if (abi.IsNumber()) policy.max_landlock_abi = abi.As<Napi::Number>();
  return policy;
}

// confine(policyJson, mayFork)
Failure Confine(const Napi::CallbackInfo& info) {
  const std::optional<Policy> policy = ParsePolicy(info.Env(), info[0]);
  if (!policy) return "the policy must be JSON with lists of paths under read and write";
  const bool may_fork = info[1].ToBoolean();
  if (Failure failure = RequireOneThread()) return failure;
  if (Failure failure = ApplyLimits()) return failure;
  if (Failure failure = ApplyLandlock(*policy)) return failure;
  if (Failure failure = may_fork ? GuardForks(LandlockAbi(*policy)) : Failure{}) return failure;
  if (Failure failure = FilterAll(*policy, may_fork)) return failure;
  return RenewLoop(info.Env());
}

// finishConfinement(mayFork)
Failure FinishConfinement(const Napi::CallbackInfo& info) {
  if (!IsFiltered()) return "the launcher did not start it";
  const bool may_fork = info[0].ToBoolean();
  if (Failure failure = may_fork ? GuardForks(LandlockAbi()) : Failure{}) return failure;
  return FilterAfterExec(may_fork);
}

// forbidFork(): also narrows signals from the whole sandbox to this process.
Failure ForbidFork(const Napi::CallbackInfo&) {
  return IsFiltered() ? FilterAfterExec(false) : "its fork server is not confined";
}

template <Failure (*Step)(const Napi::CallbackInfo&)>
void Throwing(const Napi::CallbackInfo& info) {
  if (Failure failure = Step(info)) {
    Napi::Error::New(info.Env(), "Cannot confine this process: " + *failure).ThrowAsJavaScriptException();
  }
}

// sandboxFeatures(): { landlockAbi, seccomp }
Napi::Value Features(const Napi::CallbackInfo& info) {
  auto features = Napi::Object::New(info.Env());
  features.Set("landlockAbi", LandlockAbi());
  // Only a kernel that takes filters gets as far as reading the null pointer.
  constexpr int kFilterMode = 2;
  features.Set("seccomp", prctl(PR_SET_SECCOMP, kFilterMode, nullptr, 0, 0) != 0 && errno == EFAULT);
  return features;
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("confine", Napi::Function::New<Throwing<Confine>>(env));
  exports.Set("finishConfinement", Napi::Function::New<Throwing<FinishConfinement>>(env));
  exports.Set("forbidFork", Napi::Function::New<Throwing<ForbidFork>>(env));
  exports.Set("sandboxFeatures", Napi::Function::New<Features>(env));
}

const Part part(Export);

}  // namespace

pid_t SandboxedFork() {
  const pid_t parent = getpid();
  own_fork_under_way = true;
  const pid_t child = fork();
  own_fork_under_way = false;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    if (getppid() != parent) _exit(EXIT_FAILURE);
  }
  return child;
}

}  // namespace probe
