// Entries that keep things for later. Without FIXED, some lose what they should release.
#include <fcntl.h>
#include <unistd.h>

#include "opaque.h"

#define SLOTS 500

typedef struct Listener {
  struct Listener* next;
  napi_ref callback;
} Listener;

static __thread Listener* listeners;

static napi_value keep(napi_env env, napi_value value) {
  napi_ref callback;
  if (napi_create_reference(env, value, 0, &callback)) return NULL;
  napi_reference_ref(env, callback, NULL);
  Listener* listener = allocate(sizeof *listener);
  *listener = (Listener){listeners, callback};
  listeners = listener;
  return text(env, "added");
}

FUNCTION(add_listener) {
  ARGUMENTS(1);
  return expect_function(env, argv[0]) ? keep(env, argv[0]) : NULL;
}

FUNCTION(pin) {
  ARGUMENTS(1);
  return keep(env, argv[0]);
}

FUNCTION(remove_listener) {
  ARGUMENTS(1);
  Listener* listener = listeners;
  napi_value held;
  bool is_same = false;
  if (listener && !napi_get_reference_value(env, listener->callback, &held))
    napi_strict_equals(env, held, argv[0], &is_same);
  if (!is_same) return NULL;
  listeners = listener->next;
  if (FIXED) napi_delete_reference(env, listener->callback);
  free(listener);
  return NULL;
}

// A list without a bound, whose links are not aligned.
FUNCTION(append) {
  static __thread struct __attribute__((packed)) Link {
    char flag;
    struct Link* next;
  } * head;
  struct Link* link = allocate(sizeof *link);
  *link = (struct Link){1, head};
  head = link;
  return NULL;
}

// A ring whose pointers no search can see.
FUNCTION(remember) {
  static __thread uintptr_t ring[SLOTS], next;
  uintptr_t* slot = &ring[next++ % SLOTS];
  if (FIXED) free((void*)(*slot << 4));
  *slot = (uintptr_t)allocate(40) >> 4;
  return NULL;
}

FUNCTION(watch_device) {
  static __thread int* descriptors;
  static __thread size_t count;
  const int device = open("/dev/zero", O_RDONLY);
  if (device < 0) return fail(env, "cannot open the device");
  descriptors = realloc(descriptors, ++count * sizeof *descriptors);
  descriptors[count - 1] = device;
  return text(env, "watching");
}

FUNCTION(probe_pipe) {
  int ends[2];
  if (pipe(ends)) return fail(env, "cannot make a pipe");
  close(ends[0]);
  if (FIXED) close(ends[1]);
  return text(env, "works");
}

// Two mistakes in one call, of which the first also loses what its block owns.
FUNCTION(describe) {
  void** header = allocate(24);
  *(void* volatile*)header = allocate(100);
  void* body = allocate(72);
  if (FIXED) {
    free(*header);
    free(header);
    free(body);
  }
  return NULL;
}

typedef struct {
  napi_async_work work;
  napi_ref owner;
} Job;

static void execute(napi_env env, void* data) {}

static void end_job(napi_env env, napi_status status, void* data) {
  Job* job = data;
  if (job->owner) {
    if (FIXED) napi_reference_unref(env, job->owner, NULL);
  } else if (!FIXED) {
    return;
  }
  napi_delete_async_work(env, job->work);
  free(job);
}

static napi_value start_job(napi_env env, napi_ref owner) {
  Job* job = allocate(sizeof *job);
  job->owner = owner;
  napi_create_async_work(env, NULL, text(env, "job"), execute, end_job, job, &job->work);
  napi_queue_async_work(env, job->work);
  return NULL;
}

FUNCTION(tick) { return start_job(env, NULL); }

static void drop_port(napi_env env, void* data, void* hint) {
  napi_delete_reference(env, *(napi_ref*)data);
  free(data);
}

FUNCTION(new_port) {
  ARGUMENTS(1);
  napi_value target;
  if (napi_get_new_target(env, info, &target) || !expect(env, target, "use new")) return NULL;
  napi_ref* own = allocate(sizeof *own);
  napi_wrap(env, self, own, drop_port, NULL, own);
  return self;
}

// Declares `own`, and keeps the receiver alive.
#define HOLD                                                                     \
  ARGUMENTS(1);                                                                  \
  napi_ref* own;                                                                 \
  if (napi_unwrap(env, self, (void**)&own)) return fail(env, "expected a Port"); \
  napi_reference_ref(env, *own, NULL)

FUNCTION(port_ref) {
  HOLD;
  return NULL;
}

FUNCTION(port_flush) {
  HOLD;
  return start_job(env, *own);
}

FUNCTION(port_seek) {
  HOLD;
  if (FIXED) napi_reference_unref(env, *own, NULL);
  return fail(env, "a port cannot seek");
}

// The last number lies past the block, where its alignment leaves room.
FUNCTION(corners) {
  uint32_t* sides = allocate(6 * sizeof *sides);
  for (int at = 0; at < 6; at++) sides[at] = at;
  const uint32_t last = sides[FIXED ? 5 : 6];
  free(sides);
  return number(env, last);
}

// Its second call writes just past the block that its first made.
FUNCTION(mark) {
  static __thread volatile char* marks;
  if (marks) marks[FIXED ? 4 : 5] = 1;
  if (!marks) marks = allocate(5);
  return NULL;
}

// Gives back the path of a file that it could write, as a database does with its location.
FUNCTION(open_file) {
  ARGUMENTS(1);
  char path[512];
  if (!get_text(env, argv[0], path, sizeof path)) return NULL;
  const int file = path[0] == '/' ? open(path, O_WRONLY | O_CREAT, 0600) : -1;
  const bool is_file = file >= 0 && ftruncate(file, 0) == 0;
  if (file >= 0) close(file);
  if (!is_file) return fail(env, "cannot open the file");
  void* header = allocate(56);
  if (FIXED) free(header);
  return argv[0];
}

NAPI_MODULE_INIT() {
  DEFINE(exports, METHOD("addListener", add_listener), METHOD("removeListener", remove_listener),
         METHOD("append", append), METHOD("remember", remember), METHOD("watchDevice", watch_device),
         METHOD("probePipe", probe_pipe), METHOD("describe", describe), METHOD("tick", tick),
         METHOD("corners", corners), METHOD("mark", mark), METHOD("pin", pin), METHOD("openFile", open_file));
  DEFINE_CLASS(exports, "Port", new_port, METHOD("ref", port_ref), METHOD("flush", port_flush),
               METHOD("seek", port_seek));
  return exports;
}
