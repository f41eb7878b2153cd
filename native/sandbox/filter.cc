#include "sandbox/filter.h"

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

// Jumps go only forwards, so a filter is written from its end. A label is a distance from there.
class Backwards {
 public:
  using Label = size_t;

  Label Prepend(const Code& code) {
    reversed_.insert(reversed_.end(), code.rbegin(), code.rend());
    return reversed_.size();
  }

  Label PrependBranch(uint32_t least, Label if_at_least, Label if_below) {
    if_at_least = WithinReach(if_at_least);
    if_below = WithinReach(if_below);
    reversed_.push_back(Skip(BPF_JGE, least, reversed_.size() - if_at_least, reversed_.size() - if_below));
    return reversed_.size();
  }

  Code Finish() const { return {reversed_.rbegin(), reversed_.rend()}; }

 private:
  // A branch skips 255 instructions at most, and one more may yet come between.
  Label WithinReach(Label target) {
    const size_t distance = reversed_.size() - target;
    return distance < UINT8_MAX ? target : Prepend({Skip(BPF_JA, distance, 0, 0)});
  }

  Code reversed_;
};

// System calls from `first` up to the next span's, which share a decision.
struct Span {
  uint32_t first;
  Backwards::Label decision;
};

// A binary search: the kernel runs a new filter once for every system call, so depth is start-up time.
Backwards::Label Search(Backwards& filter, const Span* spans, size_t count) {
  if (count == 1) return spans->decision;
  const size_t half = count / 2;
  const auto above = Search(filter, spans + half, count - half);
  const auto below = Search(filter, spans, half);
  return filter.PrependBranch(spans[half].first, above, below);
}

Code Compile(const Rules& rules, Unlisted unlisted) {
  Backwards filter;
  const auto allowed = filter.Prepend({Allow()});
  const auto refused = filter.Prepend({Refuse(EPERM)});
  const bool refuse = unlisted == Unlisted::kRefuse;
  std::vector<Backwards::Label> decisions(kFirstUnknown + 1, refuse ? refused : allowed);
  if (refuse) decisions.back() = filter.Prepend({Refuse(ENOSYS)});
  for (const Rule& rule : rules) {
    const auto decision = filter.Prepend(Decide(rule));
    for (long number : rule.syscalls) decisions.at(number) = decision;
  }

  std::vector<Span> spans;
  for (uint32_t number = 0; number < decisions.size(); number++) {
    if (spans.empty() || spans.back().decision != decisions[number])
      spans.push_back({number, decisions[number]});
  }
  spans.push_back({kFirstOfX32, refused});

  Search(filter, spans.data(), spans.size());
  filter.Prepend({Load(offsetof(seccomp_data, arch)), Skip(BPF_JEQ, kArchitecture, 1, 0), Refuse(EPERM),
                  Load(offsetof(seccomp_data, nr))});
  return filter.Finish();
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
