// Confines itself and then becomes Node. Landlock binds one thread, so it must come before Node starts any.
//
//   launcher [--read PATH | --list PATH | --write PATH | --unix-sockets bind|connect | --gpu yes |
//             --max-landlock-abi N]... -- PROGRAM [ARG]...
//   launcher --check-read PATH    whether PATH can be read under a rule that allows it
//   launcher --check      tries every layer; prints Landlock's ABI, or the reason on stderr
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "sandbox/layers.h"

namespace {

using namespace probe::sandbox;

// As env(1) and timeout(1) report a failure of their own.
constexpr int kLauncherFailed = 125;

int Fail(const std::string& reason) {
  std::fprintf(stderr, "binding-fuzz launcher: %s\n", reason.c_str());
  return kLauncherFailed;
}

bool ReadOption(const std::string& name, const char* value, Policy& policy) {
  if (name == "--read") {
    policy.read.push_back(value);
  } else if (name == "--list") {
    policy.list.push_back(value);
  } else if (name == "--write") {
    policy.write.push_back(value);
  } else if (name == "--unix-sockets") {
    policy.unix_sockets = ParseUnixSockets(value);
  } else if (name == "--gpu") {
    policy.gpu = std::string(value) == "yes";
  } else if (name == "--max-landlock-abi") {
    policy.max_landlock_abi = std::atoi(value);
  } else {
    return false;
  }
  return true;
}

Failure Confine(const Policy& policy) {
  if (Failure failure = ApplyLimits()) return failure;
  if (Failure failure = ApplyLandlock(policy)) return failure;
  return FilterBeforeExec(policy);
}

int Check() {
  if (Failure failure = Confine({})) return Fail(*failure);
  std::printf("%d\n", LandlockAbi());
  return 0;
}

// A rule is tied to an inode, and some file systems make a new one for each access.
int CheckRead(const char* path) {
  Policy policy;
  policy.read.push_back(path);
  if (Failure failure = Confine(policy)) return Fail(*failure);
  return open(path, O_RDONLY) < 0;
}

}  // namespace

int main(int count, char** arguments) {
  if (count == 2 && std::string(arguments[1]) == "--check") return Check();
  if (count == 3 && std::string(arguments[1]) == "--check-read") return CheckRead(arguments[2]);

  Policy policy;
  int next = 1;
  while (next + 1 < count && ReadOption(arguments[next], arguments[next + 1], policy)) next += 2;
  if (next + 1 >= count || std::string(arguments[next]) != "--")
    return Fail("expected [OPTION VALUE]... -- PROGRAM");

  if (Failure failure = Confine(policy)) return Fail(*failure);
  char** command = arguments + next + 1;
  execv(command[0], command);
  return Fail(*SystemFailure(std::string("executing ") + command[0]));
}
