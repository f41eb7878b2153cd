// The fork server. A warm Node forks a child for each job, and keeps the next one ready.
//
// The supervisor sends one byte for each job: `n` for a new child, `c` for the one that rests after the last
// job, `o` for a one-off child beside that one. The answers are `started <pid>\n`, and then `ended <status or
// -1> <signal or 0> <bytes>\n` with that many bytes, the end of what the child printed. A child that has
// neither status nor signal rests.
#include "process/fork.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include <cstdio>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "crash/crash.h"
#include "probe.h"
#include "process/journal.h"
#include "sandbox/sandbox.h"

namespace probe {
namespace {

constexpr size_t kKeptOutput = 64 * 1024;
// A number that random arguments are unlikely to name.
constexpr int kTurnDescriptor = 777;
// Added to a signal's number, in a child's last byte.
constexpr int kDying = 128;

struct Child {
  pid_t pid = -1;
  int output = -1;
  // A byte down it starts a job, and a byte back says that the child rests, or of what it is dying.
  int turns = -1;
};

std::vector<void (*)()>& listeners = *new std::vector<void (*)()>();
int control = -1;
int exits[2] = {-1, -1};
// In a child, where its turn is announced.
int turn = -1;

Child regular, one_off, spare;

[[noreturn]] void Quit() {
  for (const pid_t pid : {regular.pid, one_off.pid, spare.pid}) {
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

// 0 at the end.
char ReadByte(int descriptor) {
  char byte = 0;
  while (read(descriptor, &byte, 1) < 0 && errno == EINTR) continue;
  return byte;
}

bool SendByte(int socket) { return send(socket, "t", 1, MSG_NOSIGNAL) == 1; }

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

void Forget(Child& child) {
  close(child.output);
  close(child.turns);
  child = {};
}

// In the child, the result's pid is 0.
Child Fork() {
  int output[2], turns[2];
  if (pipe2(output, O_CLOEXEC) != 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, turns) != 0)
    Fail("pipe");
  for (const auto listener : listeners) listener();
  const pid_t pid = SandboxedFork();
  if (pid < 0) Fail("fork");
  if (pid > 0) {
    close(output[1]);
    close(turns[1]);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    return {pid, output[0], turns[0]};
  }
  signal(SIGCHLD, SIG_DFL);
  dup2(output[1], STDOUT_FILENO);
  dup2(output[1], STDERR_FILENO);
  turn = fcntl(turns[1], F_DUPFD_CLOEXEC, kTurnDescriptor);
  if (turn < 0) turn = dup(turns[1]);
  for (const int other : {output[0], output[1], turns[0], turns[1], control, exits[0], exits[1]})
    close(other);
  Forget(regular);
  Forget(one_off);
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
  pollfd watched[] = {
      {child.output, POLLIN, 0}, {exits[0], POLLIN, 0}, {control, POLLIN, 0}, {child.turns, POLLIN, 0}};
  siginfo_t end = {};
  unsigned char answer = 0;
  while (!answer && (waitid(P_PID, child.pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid == 0)) {
    if (poll(watched, 4, -1) < 0) continue;
    if (watched[0].revents && !Drain(child.output, output)) watched[0].fd = -1;
    if (watched[1].revents) ReadByte(exits[0]);
    if (watched[2].revents) Quit();
    if (watched[3].revents && !(answer = ReadByte(child.turns))) watched[3].fd = -1;
  }
  if (answer > kDying) {
    // Its other threads must not touch the journal again.
    kill(child.pid, SIGKILL);
    end.si_status = answer - kDying;
  }
  Drain(child.output, output);
  const bool exited = end.si_code == CLD_EXITED;
  Send("ended " + std::to_string(exited ? end.si_status : -1) + " " +
       std::to_string(exited ? 0 : end.si_status) + " " + std::to_string(output.size()) + "\n" + output);
}

void Dismiss(Child& child) {
  if (child.pid <= 0) return;
  kill(child.pid, SIGKILL);
  waitpid(child.pid, nullptr, 0);
  Forget(child);
}

void ServeUntilChild() {
  spare = Fork();
  if (spare.pid > 0) Send("ready\n");
  while (spare.pid > 0) {
    const char command = ReadByte(control);
    if (!command) Quit();
    Child finished[] = {std::exchange(one_off, {}), {}};
    Child& running = command == 'o' ? one_off : regular;
    const bool is_new = command != 'c' || running.pid <= 0;
    if (is_new) finished[1] = std::exchange(running, spare);
    for (const Child& child : finished) {
      if (child.pid > 0) kill(child.pid, SIGKILL);
    }
    SendByte(running.turns);
    Send("started " + std::to_string(running.pid) + "\n");
    for (Child& child : finished) Dismiss(child);
    if (is_new) spare = Fork();
    if (spare.pid > 0) Attend(running);
  }
}

void NoteExit(int) {
  const int error = errno;
  [[maybe_unused]] const ssize_t count = write(exits[1], "", 1);
  errno = error;
}

// serveForks(descriptor): returns only in a child, which must then call awaitTurn.
void Serve(const Napi::CallbackInfo& info) {
  control = info[0].As<Napi::Number>();
  fcntl(control, F_SETFL, fcntl(control, F_GETFL) & ~O_NONBLOCK);
  if (pipe2(exits, O_CLOEXEC | O_NONBLOCK) != 0) Fail("pipe");
  signal(SIGCHLD, NoteExit);
  InheritAllMappings();
  ServeUntilChild();

  uv_loop_t* loop = nullptr;
  napi_get_uv_event_loop(info.Env(), &loop);
  if (uv_loop_fork(loop) != 0) Fail("uv_loop_fork");
}

// awaitTurn(resting): `resting` after a job, to wait for another.
void AwaitTurn(const Napi::CallbackInfo& info) {
  const bool resting = info[0].ToBoolean();
  // Its threads may still crash, and the journal will be another child's.
  Journal* const owned = std::exchange(journal, nullptr);
  if ((resting && !SendByte(turn)) || !ReadByte(turn)) _exit(0);
  journal = owned;
  if (!resting) SkipExitHandlers();
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("serveForks", Napi::Function::New<Serve>(env));
  exports.Set("awaitTurn", Napi::Function::New<AwaitTurn>(env));
}

const Part part(Export);

}  // namespace

void AnnounceCrash(int signal) {
  const char byte = static_cast<char>(kDying + signal);
  if (turn >= 0 && journal) send(turn, &byte, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void BeforeEachFork(void (*listener)()) { listeners.push_back(listener); }

}  // namespace probe
