#include "crash/record.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "process/journal.h"
#include "process/modules.h"

namespace probe::record {
namespace {

constexpr size_t kLongestText = 2000;

void Put(char character) {
  if (journal && journal->crash_length < kCrashBytes) journal->crash[journal->crash_length++] = character;
}

void Word(const char* text, char end = ' ') {
  for (size_t at = 0; text[at] && at < kLongestText; at++) Put(text[at] == '\n' ? ' ' : text[at]);
  Put(end);
}

void Number(uint64_t value, char end = ' ') {
  char digits[24] = {};
  char* first = digits + sizeof digits - 1;
  do *--first = static_cast<char>('0' + value % 10);
  while (value /= 10);
  Word(first, end);
}

void Signed(int64_t value, char end = ' ') {
  if (value < 0) Put('-');
  Number(value < 0 ? -static_cast<uint64_t>(value) : value, end);
}

}  // namespace

void Fault(int signal, int code, uintptr_t address, uintptr_t stack_pointer, const char* access) {
  Word("fault");
  Signed(signal);
  Signed(code);
  Number(address);
  Number(stack_pointer);
  Number(syscall(SYS_gettid) == getpid());
  Word(access, '\n');
}

void Fact(const char* name, const char* value) {
  Word("fact");
  Word(name);
  Word(value, '\n');
}

void Fact(const char* name, int64_t value) {
  Word("fact");
  Word(name);
  Signed(value, '\n');
}

void Frame(uintptr_t address, uintptr_t function) {
  const Module module = ModuleAt(address);
  Word("frame");
  Number(module.path ? address - module.bias : 0);
  Number(module.path && function ? function - module.bias : 0);
  Word(module.path ? module.path : "", '\n');
}

void Stack(const char* title, const uintptr_t* returns, size_t count) {
  Word("stack");
  Word(title, '\n');
  for (size_t index = 0; index < count; index++) Frame(returns[index] - 1, 0);
}

}  // namespace probe::record
