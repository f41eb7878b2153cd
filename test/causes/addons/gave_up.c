// Calls that go on after a throw, and strike at one line. `first` and `second` cannot know of the throw.
#include "support.h"

typedef struct {
  const int32_t* steps;
} Plan;

static const int32_t kSteps[] = {1, 2};

static __attribute__((noipa)) void prepare(napi_env env, napi_value value, Plan* plan) {
  int32_t step;
  if (napi_get_value_int32(env, value, &step) != napi_ok) {
    napi_throw_error(env, NULL, "expected a number");
    plan->steps = FIXED ? kSteps : NULL;
    return;
  }
  plan->steps = &kSteps[step & 1];
}

static __attribute__((noipa)) int32_t follow(const Plan* plan) { return *plan->steps; }

#define PREPARED(name, times)                  \
  FUNCTION(name) {                             \
    ARGUMENTS(1);                              \
    Plan plan;                                 \
    prepare(env, argv[0], &plan);              \
    return number(env, times * follow(&plan)); \
  }
PREPARED(first, 2)
PREPARED(second, 3)

static __attribute__((noipa)) bool read_step(napi_env env, napi_value value, Plan* plan) {
  int32_t step;
  const bool is_number = napi_get_value_int32(env, value, &step) == napi_ok;
  plan->steps = is_number ? &kSteps[step & 1] : NULL;
  return is_number;
}

// Each of these throws for itself, and lacks a `return` of its own.
#define CARELESS(name, times)                  \
  FUNCTION(name) {                             \
    ARGUMENTS(1);                              \
    Plan plan;                                 \
    if (!read_step(env, argv[0], &plan)) {     \
      fail(env, "expected a number");          \
      if (FIXED) return NULL;                  \
    }                                          \
    return number(env, times * follow(&plan)); \
  }
CARELESS(third, 5)
CARELESS(fourth, 7)

EXPORTS(METHOD("first", first), METHOD("second", second), METHOD("third", third), METHOD("fourth", fourth))
