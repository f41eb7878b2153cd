// Small kernels for entries that compile or load one. They have no loop, so no change of theirs runs for long.

/** `fuzz_fill(values, count)` stores to the first `count` words of `values`. */
export const KERNELS = { idle: 'fuzz_idle', fill: 'fuzz_fill' };

export const KERNELS_AS_C = `extern "C" __global__ void fuzz_idle() {}
extern "C" __global__ void fuzz_fill(unsigned* values, unsigned count) {
  unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count) values[at] = at;
}
`;

/** For a target so old that every driver can translate it. */
export const KERNELS_AS_PTX = `.version 6.0
.target sm_50
.address_size 64
.visible .entry fuzz_idle() { ret; }
.visible .entry fuzz_fill(.param .u64 values, .param .u32 count) {
  .reg .pred %inside;
  .reg .u32 %at, %block, %width, %end;
  .reg .u64 %word;
  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mov.u32 %at, %tid.x;
  mad.lo.u32 %at, %block, %width, %at;
  ld.param.u32 %end, [count];
  setp.lt.u32 %inside, %at, %end;
  ld.param.u64 %word, [values];
  mad.wide.u32 %word, %at, 4, %word;
  @%inside st.u32 [%word], %at;
  ret;
}
`;
