// The system calls that reach nothing outside the process, whatever their arguments, once Landlock holds.
#pragma once

#include <sys/syscall.h>

#include <vector>

namespace probe::sandbox {

inline std::vector<long> HarmlessSyscalls() {
  // clang-format off
  return {
      // Descriptors.
      SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
      SYS_preadv2, SYS_pwritev2, SYS_lseek, SYS_close, SYS_dup, SYS_dup3, SYS_pipe2, SYS_sendfile, SYS_splice,
      SYS_tee, SYS_vmsplice, SYS_copy_file_range, SYS_ftruncate, SYS_fsync, SYS_fdatasync,
      SYS_sync_file_range, SYS_fadvise64, SYS_readahead, SYS_flock, SYS_memfd_create,
      // Paths. Landlock judges those that change anything.
      SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_readlinkat,
      SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask, SYS_mkdirat, SYS_mknodat, SYS_unlinkat,
      SYS_renameat, SYS_renameat2, SYS_linkat, SYS_symlinkat, SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr,
      SYS_listxattr, SYS_llistxattr, SYS_flistxattr,
      // Waiting.
      SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2, SYS_signalfd4,
      SYS_inotify_init1, SYS_inotify_add_watch, SYS_inotify_rm_watch, SYS_io_setup, SYS_io_destroy,
      SYS_io_submit, SYS_io_cancel, SYS_io_getevents, SYS_wait4, SYS_waitid,
      // Sockets that are already connected.
      SYS_sendto, SYS_sendmsg, SYS_sendmmsg, SYS_recvfrom, SYS_recvmsg, SYS_recvmmsg, SYS_shutdown,
      SYS_getsockname, SYS_getpeername, SYS_getsockopt, SYS_setsockopt,
      // Memory.
      SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_mlock,
      SYS_mlock2, SYS_munlock, SYS_mlockall, SYS_munlockall, SYS_membarrier, SYS_mbind, SYS_get_mempolicy,
      SYS_set_mempolicy, SYS_pkey_alloc, SYS_pkey_free, SYS_pkey_mprotect,
      // Threads and their signals.
      SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_exit,
      SYS_exit_group, SYS_restart_syscall, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn,
      SYS_rt_sigpending, SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_sigaltstack,
      // Time.
      SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_times,
      SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime,
      SYS_timer_getoverrun, SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime,
      // Questions.
      SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid, SYS_getresuid,
      SYS_getgid, SYS_getegid, SYS_getresgid, SYS_getgroups, SYS_capget, SYS_getrusage, SYS_getrlimit,
      SYS_getpriority, SYS_ioprio_get, SYS_getcpu, SYS_getrandom, SYS_uname, SYS_sysinfo,
      SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_getattr,
      SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_sched_rr_get_interval,
      // These can only tighten the sandbox.
      SYS_setrlimit, SYS_seccomp,
#ifdef __x86_64__
      // Older forms of the above, which arm64 never had.
      SYS_access, SYS_alarm, SYS_arch_prctl, SYS_creat, SYS_dup2, SYS_epoll_create, SYS_epoll_wait,
      SYS_eventfd, SYS_getdents, SYS_getpgrp, SYS_inotify_init, SYS_link, SYS_lstat, SYS_mkdir, SYS_mknod,
      SYS_pause, SYS_pipe, SYS_poll, SYS_readlink, SYS_rename, SYS_rmdir, SYS_select, SYS_signalfd, SYS_stat,
      SYS_symlink, SYS_time, SYS_unlink,
#endif
      // Too new for some headers, and numbered alike everywhere.
      436 /* close_range */, 439 /* faccessat2 */, 441 /* epoll_pwait2 */, 444, 445, 446 /* landlock_* */,
      449 /* futex_waitv */, 453 /* map_shadow_stack */, 454, 455, 456 /* futex_* */, 462 /* mseal */,
  };
  // clang-format on
}

}  // namespace probe::sandbox
