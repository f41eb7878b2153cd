// The shared library of linked.c.
static volatile unsigned sink;

#define STEP(bit) \
  if (value >> (bit)&1) sink += (bit)

unsigned expand(unsigned value) {
  STEP(0);
  STEP(1);
  STEP(2);
  STEP(3);
  STEP(4);
  STEP(5);
  STEP(6);
  STEP(7);
  return sink;  // never reached
}

unsigned classify(unsigned value) {
  if (value > 100) return 2;  // always reached
  return value > 0;
}
