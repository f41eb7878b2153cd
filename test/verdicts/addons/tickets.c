// Hands out ids that differ in each process. A ticket with no seats divides by zero.
#include <stdio.h>
#include <sys/random.h>

#include "support.h"

#define MOST 64

static __thread volatile struct { uint32_t id, seats; } tickets[MOST];
static __thread uint32_t issued;

FUNCTION(book) {
  uint32_t id;
  char code[16];
  if (!expect(env, getentropy(&id, sizeof id) == 0, "no entropy")) return NULL;
  tickets[issued++ % MOST].id = id;
  snprintf(code, sizeof code, "T-%x", id);
  return text(env, code);
}

FUNCTION(price) {
  ARGUMENTS(1);
  char given[16], code[16];
  if (!get_text(env, argv[0], given, sizeof given)) return NULL;
  for (size_t at = 0; at < MOST; at++) {
    snprintf(code, sizeof code, "T-%x", tickets[at].id);
    if (tickets[at].id && !strcmp(given, code)) return number(env, 900 / (tickets[at].seats + FIXED));
  }
  return fail(env, "there is no such ticket");
}

EXPORTS(METHOD("book", book), METHOD("price", price))
