// The layers of the sandbox, shared by the probe and the launcher. Nothing here knows of Node.
#pragma once

#include <cerrno>
#include <climits>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

namespace probe::sandbox {

// Why a step failed, or nothing.
using Failure = std::optional<std::string>;

inline Failure SystemFailure(const std::string& step) {
  const char* cause = std::strerror(errno);
  return step + ": " + cause;
}

enum class UnixSockets { kNone, kBind, kConnect };

inline UnixSockets ParseUnixSockets(const std::string& name) {
  return name == "connect" ? UnixSockets::kConnect : name == "bind" ? UnixSockets::kBind : UnixSockets::kNone;
}

// Mirrors src/protocol/policy.ts.
struct Policy {
  std::vector<std::string> read;
  std::vector<std::string> list;
  std::vector<std::string> write;
  UnixSockets unix_sockets = UnixSockets::kNone;
  bool gpu = false;
  int max_landlock_abi = INT_MAX;
};

constexpr int kAbiWithTruncate = 3;
constexpr int kAbiWithScopes = 6;

// The version of Landlock that `policy` gets on this kernel; 0, with errno set, where there is none.
int LandlockAbi(const Policy& policy = {});

// Resource limits, capabilities, no_new_privs, and ending with the parent. Comes first: the rest needs it.
Failure ApplyLimits();

// Binds the calling thread and whatever it starts later.
Failure ApplyLandlock(const Policy& policy);

// The whole system call filter.
Failure FilterAll(const Policy& policy, bool may_fork);

// The filter in two halves, for a process that has yet to execute Node. The second binds every thread.
Failure FilterBeforeExec(const Policy& policy);
Failure FilterAfterExec(bool may_fork);

// Takes the right to fork from the calling thread alone.
Failure FilterForksOfThisThread();

// Whether FilterAll or FilterBeforeExec binds this thread.
bool IsFiltered();

}  // namespace probe::sandbox
