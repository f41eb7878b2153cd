// Which system calls a confined process may make. All that is not named here fails with EPERM.
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "sandbox/filter.h"
#include "sandbox/harmless.h"

namespace probe::sandbox {
namespace {

constexpr long kPidfdOpen = 434, kClone3 = 435, kOpenat2 = 437;
constexpr uint32_t kTcgets2 = 0x802c542a, kGetFileFlags = 0x80086601, kCloneFile = 0x40049409;
constexpr uint32_t kSetVma = 0x53564d41, kGetAuxv = 0x41555856, kSveGetLength = 51;
constexpr uint32_t kSocketTypeMask = 0xf;

// Before ABI 3, Landlock lets O_TRUNC empty a file that is opened only to read.
Rule Open(long number, unsigned flags) {
  return {{number},
          {Case{{flags, {0}, O_TRUNC}}, Case{{flags, {O_WRONLY, O_RDWR}, O_RDONLY | O_WRONLY | O_RDWR}}}};
}

// No datagrams: even one of a pair can send to any address.
Rule UnixStreams(long number) {
  return {{number}, {Case{{0, {AF_UNIX}}, {1, {SOCK_STREAM, SOCK_SEQPACKET}, kSocketTypeMask}}}};
}

// Many others change a file or a terminal through a descriptor that was opened only to read.
Rule Ioctls(const Policy& policy) {
  Rule rule = When({SYS_ioctl}, {1,
                                 {TCGETS, kTcgets2, TIOCGWINSZ, TIOCGPGRP, TIOCOUTQ, FIONREAD, FIONBIO,
                                  FIOCLEX, FIONCLEX, kGetFileFlags, kCloneFile}});
  if (policy.gpu) {
    // NVIDIA's driver has the type 'F'. Its unified memory has bare numbers.
    rule.cases.push_back(Case{{1, {'F' << 8}, 0xff00}});
    rule.cases.push_back(Case{{1, {0, 0x30000000}, 0xffffff00}});
    // WSL2 has /dev/dxg in their place.
    rule.cases.push_back(Case{{1, {'G' << 8}, 0xff00}});
  }
  return rule;
}

// Files, devices and sockets: all that does not depend on the process id or on the right to fork.
Rules MachineRules(const Policy& policy) {
  Rules rules{
      Always(HarmlessSyscalls()),
      Open(SYS_openat, 2),
#ifdef SYS_open
      Open(SYS_open, 1),
#endif
      // Their flags lie in memory, where a filter cannot look. ENOSYS makes callers use the older form.
      Never({kClone3, kOpenat2}, ENOSYS),
      // Space reserved with KEEP_SIZE alone would escape the limit on a file's size.
      When({SYS_fallocate}, {1, {0, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE}}),
      Ioctls(policy),
      // Not F_SETOWN, which aims signals, nor leases, which stall other processes.
      When({SYS_fcntl}, {1,
                         {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK,
                          F_SETLKW, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW, F_GETOWN, F_GETOWN_EX,
                          F_GETPIPE_SZ, F_SETPIPE_SZ, F_ADD_SEALS, F_GET_SEALS}}),
      {{SYS_prctl},
       {Case{{0,
              {PR_SET_NAME, PR_GET_NAME, PR_GET_PDEATHSIG, PR_GET_DUMPABLE, PR_SET_DUMPABLE, PR_GET_SECCOMP,
               PR_SET_SECCOMP, PR_GET_NO_NEW_PRIVS, PR_SET_NO_NEW_PRIVS, PR_CAPBSET_READ, PR_GET_TIMERSLACK,
               PR_SET_TIMERSLACK, PR_GET_THP_DISABLE, PR_SET_THP_DISABLE, kSetVma, kGetAuxv, kSveGetLength}}},
        Case{{0, {PR_SET_PDEATHSIG}}, {1, {SIGKILL}}}}},
      UnixStreams(SYS_socketpair),
  };
  if (LandlockAbi(policy) >= kAbiWithTruncate) rules.push_back(Always({SYS_truncate}));
  if (policy.unix_sockets != UnixSockets::kNone) {
    rules.push_back(UnixStreams(SYS_socket));
    rules.push_back(Always({SYS_bind, SYS_listen, SYS_accept, SYS_accept4}));
  }
  if (policy.unix_sockets == UnixSockets::kConnect) rules.push_back(Always({SYS_connect}));
  return rules;
}

Rules ForkRules(bool may_fork) {
  Rule clone = When({SYS_clone}, {0, {CLONE_THREAD}, CLONE_THREAD});
  // Only as libc's fork() asks for it, since that runs the handler that guards SandboxedFork.
#ifdef __GLIBC__
  constexpr uint32_t kForkFlags = CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | SIGCHLD;
  [[maybe_unused]] constexpr bool kLibcUsesSysFork = false;
#else
  constexpr uint32_t kForkFlags = SIGCHLD;
  [[maybe_unused]] constexpr bool kLibcUsesSysFork = true;
#endif
  if (may_fork) clone.cases.push_back(Case{{0, {kForkFlags}}});
  Rules rules{clone};
#ifdef SYS_fork
  rules.push_back(may_fork && kLibcUsesSysFork ? Always({SYS_fork}) : Never({SYS_fork}));
#endif
  return rules;
}

// Starting processes, and all that takes a process id.
Rules ProcessRules(bool may_fork) {
  const uint32_t self = getpid();
  const std::vector<long> reaching{
      SYS_kill,  SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo, SYS_process_vm_readv,
      kPidfdOpen};
  Rules rules = ForkRules(may_fork);
  rules.insert(rules.end(),
               {
                   Never({SYS_execve}),
                   // A fork server cannot know its workers' ids. Landlock keeps it from all other processes,
                   // and a pidfd is good only for waiting.
                   may_fork ? Always(reaching) : When(reaching, {0, {self}}),
                   When({SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setparam, SYS_sched_setscheduler,
                         SYS_sched_setattr, SYS_get_robust_list, SYS_move_pages},
                        {0, {0, self}}),
                   {{SYS_setpriority}, {Case{{0, {PRIO_PROCESS}}, {1, {0, self}}}}},
               });
  return rules;
}

}  // namespace

Failure FilterAll(const Policy& policy, bool may_fork) {
  Rules rules = MachineRules(policy);
  for (Rule& rule : ProcessRules(may_fork)) rules.push_back(std::move(rule));
  return InstallFilter(rules, Unlisted::kRefuse, Threads::kThis);
}

Failure FilterBeforeExec(const Policy& policy) {
  Rules rules = MachineRules(policy);
  for (const Rule& rule : ProcessRules(false)) rules.push_back(Always(rule.syscalls));
  return InstallFilter(rules, Unlisted::kRefuse, Threads::kThis);
}

Failure FilterAfterExec(bool may_fork) {
  return InstallFilter(ProcessRules(may_fork), Unlisted::kAllow, Threads::kAll);
}

Failure FilterForksOfThisThread() {
  return InstallFilter(ForkRules(false), Unlisted::kAllow, Threads::kThis);
}

// The kernel answers an option that does not exist with EINVAL.
bool IsFiltered() { return prctl(-1, 0, 0, 0, 0) != 0 && errno == EPERM; }

}  // namespace probe::sandbox
