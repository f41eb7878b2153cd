// A division by zero behind a seal over all of a record, which no search forges.
#include "support.h"

FUNCTION(average) {
  ARGUMENTS(2);
  Bytes record;
  uint32_t given, seal = 17;
  if (!get_bytes(env, argv[0], &record) || !get_uint(env, argv[1], &given)) return NULL;
  for (size_t at = 0; at < record.length; at++) seal = (seal * 33 + record.data[at]) % 100000007;
  if (!expect(env, record.length > 40 && seal == given, "the seal is broken")) return NULL;
  uint32_t count = record.data[record.length - 1];
#if FIXED
  if (count == 0) return fail(env, "the record is empty");
#endif
  return number(env, 5040 / count);
}

EXPORTS(METHOD("average", average), METHOD("add", add))
