// Landlock's ABI is spelled out here because the headers of the build machine may be older than the kernel.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

#include "sandbox/layers.h"

namespace probe::sandbox {
namespace {

constexpr long kCreateRuleset = 444, kAddRule = 445, kRestrictSelf = 446;
constexpr int kAskVersion = 1, kRulePathBeneath = 1;

struct Ruleset {
  uint64_t files, network, scopes;
};

struct __attribute__((packed)) PathBeneath {
  uint64_t rights;
  int32_t descriptor;
};

constexpr uint64_t kWriteFile = 1 << 1, kReadFile = 1 << 2, kReadFolder = 1 << 3;
constexpr uint64_t kMakeDevices = 1 << 6 | 1 << 11;
constexpr uint64_t kRefer = 1 << 13, kTruncate = 1 << 14, kDeviceIoctl = 1 << 15;
// All of ABI 1 but execution: the launcher must execute Node, and seccomp refuses it from then on.
constexpr uint64_t kFirstRights = (1 << 13) - 2;
constexpr uint64_t kRightsOfAFile = kWriteFile | kReadFile | kTruncate | kDeviceIoctl;
constexpr uint64_t kBindAndConnectTcp = 3;
constexpr uint64_t kScopeAbstractSockets = 1, kScopeSignals = 2;

Ruleset Restrictions(int abi, const Policy& policy) {
  Ruleset ruleset{kFirstRights, 0, 0};
  if (abi >= 2) ruleset.files |= kRefer;
  if (abi >= kAbiWithTruncate) ruleset.files |= kTruncate;
  if (abi >= 4) ruleset.network = kBindAndConnectTcp;
  if (abi >= 5) ruleset.files |= kDeviceIoctl;
  if (abi >= kAbiWithScopes) {
    ruleset.scopes = kScopeSignals;
    if (policy.unix_sockets != UnixSockets::kConnect) ruleset.scopes |= kScopeAbstractSockets;
  }
  return ruleset;
}

Failure Allow(int ruleset, const std::string& path, uint64_t rights) {
  const int descriptor = open(path.c_str(), O_PATH | O_CLOEXEC);
  if (descriptor < 0) {
    // What cannot be reached cannot be read either, but a missing scratch folder is a mistake.
    const bool unreachable = errno == ENOENT || errno == ENOTDIR || errno == EACCES;
    return unreachable && !(rights & kWriteFile) ? Failure{} : SystemFailure("opening " + path);
  }
  struct stat status;
  const bool is_folder = fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode);
  const PathBeneath rule{is_folder ? rights : rights & kRightsOfAFile, descriptor};
  Failure failure;
  if (syscall(kAddRule, ruleset, kRulePathBeneath, &rule, 0) != 0)
    failure = SystemFailure("allowing " + path);
  close(descriptor);
  return failure;
}

// The GPU's driver names its threads there. The descriptor stays open, also in a program that this one
// becomes: a rule binds an inode, and /proc makes a new one whenever it has dropped the last.
Failure AllowOwnThreads(int ruleset, uint64_t all_rights) {
  if (open("/proc/self/task", O_PATH) < 0) return SystemFailure("opening /proc/self/task");
  return Allow(ruleset, "/proc/self/task", all_rights & (kWriteFile | kTruncate));
}

Failure Enforce(int ruleset, const Policy& policy, uint64_t all_rights) {
  for (const std::string& path : policy.read) {
    if (Failure failure = Allow(ruleset, path, kReadFile | kReadFolder)) return failure;
  }
  for (const std::string& path : policy.list) {
    if (Failure failure = Allow(ruleset, path, kReadFolder)) return failure;
  }
  for (const std::string& path : policy.write) {
    if (Failure failure = Allow(ruleset, path, all_rights & ~kMakeDevices)) return failure;
  }
  if (Failure failure = policy.gpu ? AllowOwnThreads(ruleset, all_rights) : Failure{}) return failure;
  return syscall(kRestrictSelf, ruleset, 0) == 0 ? Failure{} : SystemFailure("landlock_restrict_self");
}

Failure Unavailable() {
  if (errno == ENOSYS) return "the kernel has no Landlock (Linux 5.13 or later), or the container hides it";
  if (errno == EOPNOTSUPP) return "Landlock is switched off (add it to the kernel's lsm= parameter)";
  return SystemFailure("Landlock is refused, probably by the container's seccomp profile");
}

}  // namespace

int LandlockAbi(const Policy& policy) {
  const int abi = syscall(kCreateRuleset, nullptr, 0, kAskVersion);
  return abi < 0 ? 0 : std::min(abi, std::max(policy.max_landlock_abi, 1));
}

Failure ApplyLandlock(const Policy& policy) {
  const int abi = LandlockAbi(policy);
  if (abi == 0) return Unavailable();
  const Ruleset restrictions = Restrictions(abi, policy);
  const int ruleset = syscall(kCreateRuleset, &restrictions, sizeof restrictions, 0);
  if (ruleset < 0) return SystemFailure("landlock_create_ruleset");
  Failure failure = Enforce(ruleset, policy, restrictions.files);
  close(ruleset);
  return failure;
}

}  // namespace probe::sandbox
