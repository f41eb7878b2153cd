// One mistake: an early return leaves a lock held, for which every later call waits.
#include <pthread.h>

#include "objects.h"

typedef struct {
  pthread_mutex_t lock;
  uint32_t level;
} Meter;

TYPE(meter_type, "Meter", free_data);

FUNCTION(new_meter) {
  ARGUMENTS(1);
  return expect_new(env, info) ? wrap(env, self, &meter_type, allocate(sizeof(Meter))) : NULL;
}

FUNCTION(configure) {
  ARGUMENTS(1);
  Meter* meter = unwrap(env, self, &meter_type);
  uint32_t level;
  if (!meter || !get_uint(env, argv[0], &level)) return NULL;
  pthread_mutex_lock(&meter->lock);
#if !FIXED
  if (level == meter->level) return NULL;
#endif
  meter->level = level;
  pthread_mutex_unlock(&meter->lock);
  return NULL;
}

FUNCTION(level) {
  ARGUMENTS(1);
  Meter* meter = unwrap(env, self, &meter_type);
  if (!meter) return NULL;
  pthread_mutex_lock(&meter->lock);
  const uint32_t level = meter->level;
  pthread_mutex_unlock(&meter->lock);
  return number(env, level);
}

NAPI_MODULE_INIT() {
  DEFINE_CLASS(exports, "Meter", new_meter, METHOD("configure", configure), METHOD("level", level));
  return exports;
}
