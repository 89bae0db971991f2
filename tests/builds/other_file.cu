// A device function in a file of its own, which takes more registers than the kernels' tuned bounds would leave.
__device__ volatile unsigned zeros[80];

__device__ unsigned add_elsewhere(unsigned a, unsigned b) {
  unsigned kept[80];
#pragma unroll
  for (int i = 0; i < 80; ++i) kept[i] = zeros[i];
  unsigned nothing = 0;
#pragma unroll
  for (int i = 79; i >= 0; --i) nothing = nothing * zeros[i] + kept[i];
  return a + b + nothing;
}
