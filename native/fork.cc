// The fork server. A warm Node forks a child for each job, and keeps the next one ready.
//
// The supervisor sends one byte for each job. The answers are `started <pid>\n`, and then
// `ended <status or -1> <signal or 0> <bytes>\n` with that many bytes, the end of what the child printed.
#include "fork.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "crash.h"
#include "probe.h"
#include "sandbox.h"

namespace probe {
namespace {

constexpr size_t kKeptOutput = 64 * 1024;

struct Child {
  pid_t pid = -1;
  int output = -1;
  int go = -1;
};

std::vector<void (*)()>& listeners = *new std::vector<void (*)()>();
int control = -1;
int deaths[2] = {-1, -1};
// In a child, where its turn is announced.
int turn = -1;

Child running, spare;

[[noreturn]] void Quit() {
  for (const pid_t pid : {running.pid, spare.pid}) {
    if (pid > 0 && kill(pid, SIGKILL) == 0) waitpid(pid, nullptr, 0);
  }
  _exit(0);
}

[[noreturn]] void Fail(const char* step) {
  std::fprintf(stderr, "binding-fuzz fork server: %s: %s\n", step, strerror(errno));
  _exit(EXIT_FAILURE);
}

void Send(const std::string& text) {
  for (size_t sent = 0; sent < text.size();) {
    const ssize_t count = write(control, text.data() + sent, text.size() - sent);
    if (count < 0 && errno != EINTR) Quit();
    if (count > 0) sent += count;
  }
}

bool ReadByte(int descriptor) {
  char byte;
  ssize_t count;
  do count = read(descriptor, &byte, 1);
  while (count < 0 && errno == EINTR);
  return count == 1;
}

// V8 keeps its pages from children. No JavaScript runs here from now on, so no such page is added later.
void InheritAllMappings() {
  FILE* maps = std::fopen("/proc/self/maps", "re");
  if (!maps) Fail("/proc/self/maps");
  std::vector<std::pair<unsigned long, unsigned long>> ranges;
  for (unsigned long start, end; std::fscanf(maps, "%lx-%lx%*[^\n]", &start, &end) == 2;)
    ranges.push_back({start, end});
  std::fclose(maps);
  for (const auto& [start, end] : ranges) madvise(reinterpret_cast<void*>(start), end - start, MADV_DOFORK);
}

// In the child, the result's pid is 0.
Child Fork(const Child& sibling) {
  int output[2], go[2];
  if (pipe2(output, O_CLOEXEC) != 0 || pipe2(go, O_CLOEXEC) != 0) Fail("pipe");
  for (const auto listener : listeners) listener();
  const pid_t pid = SandboxedFork();
  if (pid < 0) Fail("fork");
  if (pid > 0) {
    close(output[1]);
    close(go[0]);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    return {pid, output[0], go[1]};
  }
  signal(SIGCHLD, SIG_DFL);
  dup2(output[1], STDOUT_FILENO);
  dup2(output[1], STDERR_FILENO);
  for (const int other : {output[0], output[1], go[1], control, deaths[0], deaths[1], sibling.output})
    close(other);
  turn = go[0];
  return {0};
}

// False at the end of the output.
bool Drain(int output, std::string& kept) {
  static char chunk[kKeptOutput];
  // Bounded, so that a child that never stops printing does not keep us from the supervisor.
  for (int round = 0; round < 32; round++) {
    const ssize_t count = read(output, chunk, sizeof chunk);
    if (count <= 0) return count < 0;
    kept.append(chunk, count);
    if (kept.size() > kKeptOutput) kept.erase(0, kept.size() - kKeptOutput);
  }
  return true;
}

// The child stays a zombie, so that its id is nobody else's while the supervisor may still signal it.
void Attend(const Child& child) {
  std::string output;
  pollfd watched[] = {{child.output, POLLIN, 0}, {deaths[0], POLLIN, 0}, {control, POLLIN, 0}};
  siginfo_t end = {};
  while (waitid(P_PID, child.pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid == 0) {
    if (poll(watched, 3, -1) < 0) continue;
    if (watched[0].revents && !Drain(child.output, output)) watched[0].fd = -1;
    if (watched[1].revents) ReadByte(deaths[0]);
    if (watched[2].revents) Quit();
  }
  Drain(child.output, output);
  close(child.output);
  const bool exited = end.si_code == CLD_EXITED;
  Send("ended " + std::to_string(exited ? end.si_status : -1) + " " +
       std::to_string(exited ? 0 : end.si_status) + " " + std::to_string(output.size()) + "\n" + output);
}

void ServeUntilChild() {
  spare = Fork(running);
  if (spare.pid > 0) Send("ready\n");
  while (spare.pid > 0) {
    if (!ReadByte(control)) Quit();
    if (running.pid > 0) waitpid(running.pid, nullptr, 0);
    running = spare;
    // Closing the pipe is the signal, which is safe also when the spare has died.
    close(running.go);
    Send("started " + std::to_string(running.pid) + "\n");
    spare = Fork(running);
    if (spare.pid > 0) Attend(running);
  }
}

void NoteDeath(int) {
  const int error = errno;
  [[maybe_unused]] const ssize_t count = write(deaths[1], "", 1);
  errno = error;
}

// serveForks(descriptor): returns only in a child, which must then call awaitTurn.
void Serve(const Napi::CallbackInfo& info) {
  control = info[0].As<Napi::Number>();
  fcntl(control, F_SETFL, fcntl(control, F_GETFL) & ~O_NONBLOCK);
  if (pipe2(deaths, O_CLOEXEC | O_NONBLOCK) != 0) Fail("pipe");
  signal(SIGCHLD, NoteDeath);
  InheritAllMappings();
  ServeUntilChild();

  uv_loop_t* loop = nullptr;
  napi_get_uv_event_loop(info.Env(), &loop);
  if (uv_loop_fork(loop) != 0) Fail("uv_loop_fork");
}

// awaitTurn()
void AwaitTurn(const Napi::CallbackInfo&) {
  const pid_t server = getppid();
  ReadByte(turn);
  close(turn);
  if (getppid() != server) _exit(0);
  SkipExitHandlers();
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("serveForks", Napi::Function::New<Serve>(env));
  exports.Set("awaitTurn", Napi::Function::New<AwaitTurn>(env));
}

const Part part(Export);

}  // namespace

void BeforeEachFork(void (*listener)()) { listeners.push_back(listener); }

}  // namespace probe
