// A port is used before it is opened. No function checks for that, unless STATUS_CHECKS.
#include "objects.h"

#ifndef STATUS_CHECKS
#define STATUS_CHECKS 0
#endif

typedef struct {
  const uint8_t* registers;
} Port;

static const uint8_t kRegisters[] = {1, 2, 3};

TYPE(port_type, "Port", free_data);

FUNCTION(new_port) {
  ARGUMENTS(1);
  return expect_new(env, info) ? wrap(env, self, &port_type, allocate(sizeof(Port))) : NULL;
}

static __attribute__((noipa)) Port* port_of(napi_env env, napi_callback_info info) {
  ARGUMENTS(1);
  return unwrap(env, self, &port_type);
}

FUNCTION(open_port) {
  Port* port = port_of(env, info);
  if (port) port->registers = kRegisters;
  return NULL;
}

#define READER(name, at, checks)                                                                      \
  FUNCTION(name) {                                                                                    \
    Port* port = port_of(env, info);                                                                  \
    if (!port || ((FIXED || checks) && !expect(env, port->registers, "it is not open"))) return NULL; \
    return number(env, port->registers[at]);                                                          \
  }
READER(speed, 0, 0)
READER(parity, 1, 0)
READER(status, 2, STATUS_CHECKS)

NAPI_MODULE_INIT() {
  DEFINE_CLASS(exports, "Port", new_port, METHOD("open", open_port), METHOD("speed", speed),
               METHOD("parity", parity), METHOD("status", status));
  return exports;
}
