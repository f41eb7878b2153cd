#include "sandbox_filter.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>

namespace probe::sandbox {
namespace {

#if defined(__x86_64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__) && defined(__AARCH64EL__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#else
#error "The sandbox knows the system calls of x64 and arm64 only"
#endif

// The first number past Linux 6.17's. Newer calls seem not to exist, so that libraries fall back.
constexpr uint32_t kFirstUnknown = 470;
constexpr uint32_t kFirstOfX32 = 0x40000000;

using Code = std::vector<sock_filter>;

sock_filter Load(size_t offset) { return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<uint32_t>(offset)}; }
sock_filter Allow() { return {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}; }
sock_filter Refuse(uint32_t error) { return {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | error}; }
sock_filter Skip(uint16_t comparison, uint32_t value, size_t if_true, size_t if_false) {
  return {static_cast<uint16_t>(BPF_JMP | comparison | BPF_K), static_cast<uint8_t>(if_true),
          static_cast<uint8_t>(if_false), value};
}

void Append(Code& code, const Code& more) { code.insert(code.end(), more.begin(), more.end()); }

// Runs `then` if the test holds, and skips it if not.
Code Guard(const Test& test, const Code& then) {
  Code code{Load(offsetof(seccomp_data, args) + sizeof(uint64_t) * test.argument)};
  if (test.mask != UINT32_MAX) code.push_back({BPF_ALU | BPF_AND | BPF_K, 0, 0, test.mask});
  size_t left = test.values.size();
  for (uint32_t value : test.values) {
    left--;
    code.push_back(Skip(BPF_JEQ, value, left, left == 0 ? then.size() : 0));
  }
  Append(code, then);
  return code;
}

Code Decide(const Rule& rule) {
  Code code;
  for (const Case& tests : rule.cases) {
    Code allow{Allow()};
    if (tests.empty()) return allow;
    for (const Test& test : tests) allow = Guard(test, allow);
    Append(code, allow);
  }
  code.push_back(Refuse(rule.error));
  return code;
}

// System calls from `first` up to the next span's, which share a rule.
struct Span {
  uint32_t first;
  const Rule* rule;
};

// A binary search: the kernel runs a new filter once for every system call, so depth is start-up time.
Code Search(const Span* spans, size_t count) {
  if (count == 1) return Decide(*spans->rule);
  const size_t half = count / 2;
  const Code below = Search(spans, half);
  Code code{Skip(BPF_JGE, spans[half].first, below.size(), 0)};
  if (below.size() > UINT8_MAX) {
    code = {Skip(BPF_JGE, spans[half].first, 0, 1), Skip(BPF_JA, below.size(), 0, 0)};
  }
  Append(code, below);
  Append(code, Search(spans + half, count - half));
  return code;
}

Code Compile(const Rules& rules, Unlisted unlisted) {
  const Rule allowed = Always({}), refused = Never({}), unknown = Never({}, ENOSYS);
  const bool refuse = unlisted == Unlisted::kRefuse;
  std::vector<const Rule*> by_number(kFirstUnknown, refuse ? &refused : &allowed);
  for (const Rule& rule : rules) {
    for (long number : rule.syscalls) by_number.at(number) = &rule;
  }
  by_number.push_back(refuse ? &unknown : &allowed);

  std::vector<Span> spans;
  for (uint32_t number = 0; number < by_number.size(); number++) {
    if (spans.empty() || spans.back().rule != by_number[number]) spans.push_back({number, by_number[number]});
  }
  spans.push_back({kFirstOfX32, &refused});

  Code code{Load(offsetof(seccomp_data, arch)), Skip(BPF_JEQ, kArchitecture, 1, 0), Refuse(EPERM),
            Load(offsetof(seccomp_data, nr))};
  Append(code, Search(spans.data(), spans.size()));
  return code;
}

}  // namespace

Failure InstallFilter(const Rules& rules, Unlisted unlisted, Threads threads) {
  Code code = Compile(rules, unlisted);
  const sock_fprog program{static_cast<unsigned short>(code.size()), code.data()};
  // Without SPEC_ALLOW, kernels before 5.16 slow every filtered process down with Spectre mitigations.
  const unsigned flags =
      SECCOMP_FILTER_FLAG_SPEC_ALLOW | (threads == Threads::kAll ? SECCOMP_FILTER_FLAG_TSYNC : 0);
  const long result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
  if (result > 0) return "seccomp: thread " + std::to_string(result) + " has a filter of its own";
  return result == 0 ? Failure{} : SystemFailure("installing the seccomp filter");
}

}  // namespace probe::sandbox
