// Sound code that a careless int3 would change or kill.
#include <napi.h>
#include <pthread.h>
#include <signal.h>
#include <strings.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

asm(R"(
  .intel_syntax noprefix
  .macro begin name
    .text
    .hidden \name
    \name: .cfi_startproc
  .endm

  begin table_in_text  # The table decodes as two branches and a return.
    lea rax, [rip + 1f]
    mov eax, [rax]
    test edi, edi
    jz 2f
    call abort@PLT
    1: .byte 0x74, 0x00, 0x74, 0x00, 0xc3
    2: ret
  .cfi_endproc

  begin overlapping  # One path runs the immediate of the other.
    xor eax, eax
    test edi, edi
    jnz 1f + 1
    1: mov eax, 0x9090c0ff
    ret
  .cfi_endproc

  begin data_after_call
    call 1f
    .byte 0x74, 0x00, 0x74, 0x00, 0xc3
    1: pop rax
    mov eax, [rax]
    ret
  .cfi_endproc
  .att_syntax
)");

extern "C" uint32_t table_in_text(int), overlapping(int), data_after_call();

namespace {

using Info = const Napi::CallbackInfo&;

volatile uint32_t sink;

// A copy of its own for each caller, so that each has unreached blocks.
template <int salt>
[[gnu::noipa]] uint32_t Steps(uint32_t value) {
  uint32_t steps = salt;
  for (; value > 1; steps++) {
    if (value % 2)
      sink = value = value * 3 + 1;
    else
      value /= 2;
  }
  return steps;
}

[[gnu::noipa]] uint32_t Sum(const void* start) {
  uint32_t sum = 0;
  for (int index = 0; index < 48; index++) sum = sum * 31 + static_cast<const uint8_t*>(start)[index];
  return sum;
}

void BlockSignals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

std::atomic<uint32_t> request, answer;

// Starts before the probe has seen this binary, with every signal blocked.
void StartServer() {
  std::thread([] {
    BlockSignals();
    answer = 1;
    while (!request) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    answer = Steps<1>(request);
  }).detach();
  while (!answer) std::this_thread::yield();
}

uint32_t AskServer(uint32_t value) {
  answer = 0;
  request = value;
  while (!answer) std::this_thread::yield();
  return answer;
}

uint32_t Race(uint32_t value) {
  std::atomic<uint32_t> waiting{8}, total{0};
  std::vector<std::thread> threads;
  for (int index = 0; index < 8; index++) {
    threads.emplace_back([&] {
      BlockSignals();
      for (waiting--; waiting;) std::this_thread::yield();
      total += Steps<2>(value);
    });
  }
  for (auto& thread : threads) thread.join();
  return total;
}

uint32_t InHandler(uint32_t) {
  struct sigaction action = {};
  action.sa_handler = [](int) { answer = Steps<3>(27); };
  sigfillset(&action.sa_mask);
  sigaction(SIGUSR2, &action, nullptr);
  raise(SIGUSR2);
  return answer;
}

uint32_t OwnTraps(uint32_t value) {
  static volatile uint32_t traps;
  signal(SIGTRAP, [](int) { traps = traps + 1; });
  const uint32_t steps = Steps<4>(value);
  asm volatile("int3");
  return steps * 100 + traps;
}

uint32_t Trap(uint32_t value) {
  if (value) asm volatile("int3");
  return value;
}

uint32_t ReadEntry(uint32_t) { return *reinterpret_cast<const volatile uint32_t*>(&Steps<5>); }
uint32_t Checksum(uint32_t value) { return Sum(reinterpret_cast<void*>(&Steps<6>)) + Steps<6>(value); }
uint32_t Assembly(uint32_t value) { return table_in_text(0) + overlapping(value) + data_after_call(); }

uint32_t Dispatch(uint32_t opcode) {
  switch (opcode) {
    case 700:
      return Steps<10>(3);
    case 701:
      return Steps<11>(5) + 1;
    case 702:
      return Steps<12>(7) * 3;
    case 703:
      return Steps<13>(9) ^ 5;
    case 704:
      return Steps<14>(11) << 2;
    case 705:
      return Steps<15>(13) - 7;
    default:
      return 0;
  }
}

// The text lies right before a page that cannot be read, without its NUL.
Napi::Value Compare(Info info) {
  const std::string text = info[0].ToString();
  char* page =
      static_cast<char*>(mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(page + 4096, 4096, PROT_NONE);
  const char* edge = static_cast<char*>(memcpy(page + 4096 - text.size(), text.data(), text.size()));
  const char* terminated = text.c_str();
  const int results[] = {memcmp(edge, "memcmp", std::min<size_t>(text.size(), 6)),
                         strncmp(edge, "strncmp", 40),
                         strncasecmp(edge, "strncasecmp", 40),
                         strcmp(terminated, "strcmp"),
                         strcasecmp(terminated, "strcasecmp"),
                         !strstr(terminated, "strstr"),
                         !memmem(edge, text.size(), "memmem", 6),
                         text.compare("compare")};
  std::string signs;
  for (const int result : results) signs += result < 0 ? '-' : result ? '+' : '0';
  return Napi::String::New(info.Env(), signs);
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  const auto add = [&](const char* name, uint32_t (*function)(uint32_t)) {
    exports[name] = Napi::Function::New(
        env, [=](Info info) { return Napi::Number::New(info.Env(), function(info[0].ToNumber())); });
  };
  StartServer();
  add("askServer", AskServer);
  add("race", Race);
  add("inHandler", InHandler);
  add("ownTraps", OwnTraps);
  add("trap", Trap);
  add("readEntry", ReadEntry);
  add("checksum", Checksum);
  add("assembly", Assembly);
  add("dispatch", Dispatch);
  exports["compare"] = Napi::Function::New(env, Compare);
  return exports;
}

}  // namespace

NODE_API_MODULE(delicate, Init)
