// What looks like a fault and is none. Only -DFAULTY adds one, behind the addon's own signal handler.
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#include "objects.h"

enum { kPage = 4096, kPages = 64 };
static char* lazy;
static struct sigaction earlier;

static void commit_page(int signal, siginfo_t* fault, void* context) {
  const size_t at = (char*)fault->si_addr - lazy;
  if (at < kPage * kPages) {
    mprotect(lazy + at / kPage * kPage, kPage, PROT_READ | PROT_WRITE);
  } else {
    earlier.sa_sigaction(signal, fault, context);
  }
}

FUNCTION(touch) {
  ARGUMENTS(1);
  uint32_t page;
  if (!get_uint(env, argv[0], &page)) return NULL;
#if FAULTY
  if (page == 1) return number(env, *(volatile char*)(uintptr_t)page);
#endif
  return number(env, ++lazy[page % kPages * kPage]);
}

// An object of one of Node's or JavaScript's own classes.
#define MAKER(name)                                                           \
  FUNCTION(make_##name) {                                                     \
    napi_value global, constructor, made = NULL;                              \
    if (napi_get_global(env, &global) == napi_ok &&                           \
        napi_get_named_property(env, global, #name, &constructor) == napi_ok) \
      napi_new_instance(env, constructor, 0, NULL, &made);                    \
    return made;                                                              \
  }
MAKER(Blob)
MAKER(AbortController)
MAKER(TextDecoder)
MAKER(ReadableStream)
MAKER(URLSearchParams)

// Takes text such as `cost=12;`. Each step of the cost doubles the work.
FUNCTION(stretch) {
  ARGUMENTS(1);
  char setting[16];
  unsigned cost;
  if (!get_text(env, argv[0], setting, sizeof setting)) return NULL;
  if (strlen(setting) != 8 || sscanf(setting, "cost=%2u;", &cost) != 1 || cost > 40)
    return fail(env, "bad setting");
  volatile uint64_t rounds = 1000ull << cost;
  while (rounds) rounds--;
  return NULL;
}

// Always takes 0.8 s of work.
FUNCTION(settle) {
  for (const clock_t start = clock(); clock() - start < 0.8 * CLOCKS_PER_SEC;) continue;
  return NULL;
}

typedef struct {
  uint64_t total;
  uint32_t count;
} State;

FUNCTION(state) {
  State* made = malloc(sizeof *made);
  made->total = made->count = 7;
  napi_value bytes = NULL;
  napi_create_buffer_copy(env, sizeof *made, made, NULL, &bytes);
  free(made);
  return bytes;
}

// Gives every error to its callback, and never succeeds.
FUNCTION(save) {
  ARGUMENTS(1);
  napi_value error;
  if (!expect_function(env, argv[0])) return NULL;
  napi_create_error(env, NULL, text(env, "no such folder"), &error);
  call_back(env, argv[0], error);
  return NULL;
}

NAPI_MODULE_INIT() {
  if (!lazy) {
    lazy = mmap(NULL, kPage * kPages, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const struct sigaction action = {.sa_sigaction = commit_page, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &earlier);
  }
  DEFINE(exports, METHOD("touch", touch), METHOD("stretch", stretch), METHOD("settle", settle),
         METHOD("state", state), METHOD("save", save), METHOD("makeBlob", make_Blob),
         METHOD("makeController", make_AbortController), METHOD("makeDecoder", make_TextDecoder),
         METHOD("makeStream", make_ReadableStream), METHOD("makeParams", make_URLSearchParams));
  return exports;
}
