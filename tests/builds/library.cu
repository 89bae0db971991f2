// A shared library that scans, with a CUDA runtime of its own. It is built several ways, under the name
// LIBRARY_FUNCTION.
#include <thrust/device_ptr.h>

#include <myscan/myscan.hpp>

namespace {

// A type of this library's own, so that the linker cannot take another library's whole call for this one's.
struct same {
  __host__ __device__ int operator()(int x) const { return x; }
};

}  // namespace

/// Returns 0, or 1 if it caught its own kind of exception, or 2 if it caught another library's.
extern "C" int LIBRARY_FUNCTION(const float* in, std::int64_t size, float* out, const int* offsets) {
  try {
    const auto rows = thrust::make_transform_iterator(thrust::device_pointer_cast(offsets), same{});
    const auto first = thrust::device_pointer_cast(in);
    myscan::scan(myscan::par, first, first + size, thrust::device_pointer_cast(out),
                 myscan::by_offsets(rows, rows + 3));
    return 0;
  } catch (const thrust::system_error&) {
    return 1;
  } catch (...) {
    return 2;
  }
}
