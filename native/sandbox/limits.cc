#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "sandbox/layers.h"

namespace probe::sandbox {
namespace {

struct Limit {
  int resource;
  rlim_t most;
};

constexpr Limit kLimits[] = {
    {RLIMIT_FSIZE, rlim_t{256} << 20},
    {RLIMIT_NOFILE, 4096},
    // Too small for a core file. Unlike 0, it also stops a core_pattern that pipes to a crash reporter.
    {RLIMIT_CORE, 1},
};

bool Lower(const Limit& limit) {
  rlimit current;
  if (getrlimit(limit.resource, &current) != 0) return false;
  current.rlim_cur = current.rlim_max = std::min(current.rlim_max, limit.most);
  return setrlimit(limit.resource, &current) == 0;
}

// Best effort: some containers mount /proc read-only.
void VolunteerForOomKiller() {
  const int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
  if (file < 0) return;
  [[maybe_unused]] const ssize_t written = write(file, "1000", 4);
  close(file);
}

// Root keeps the right to read a project that another user owns, as under sudo or in a container.
// Landlock still decides which paths.
bool DropCapabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct held[2]{}, kept[2]{};
  if (syscall(SYS_capget, &header, held) != 0) return false;
  kept[0].effective = kept[0].permitted = held[0].effective & (1u << CAP_DAC_READ_SEARCH);
  return syscall(SYS_capset, &header, kept) == 0;
}

}  // namespace

Failure ApplyLimits() {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) != 0) return SystemFailure("PR_SET_PDEATHSIG");
  VolunteerForOomKiller();
  // A write past the size limit then fails with EFBIG and does not kill.
  signal(SIGXFSZ, SIG_IGN);
  for (const Limit& limit : kLimits) {
    if (!Lower(limit)) return SystemFailure("setrlimit");
  }
  if (!DropCapabilities()) return SystemFailure("dropping capabilities");
  // Also keeps root from regaining its capabilities at execve.
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return SystemFailure("PR_SET_NO_NEW_PRIVS");
  return {};
}

}  // namespace probe::sandbox
