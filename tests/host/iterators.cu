// What the description of each kind of iterator says about it. libcu++'s iterators must say what Thrust's twins do.
#include <thrust/device_vector.h>
#include <catch2/catch_test_macros.hpp>

#include <array>
#include <string>
#include <vector>

#include <myscan/detail/iterators/cccl.hpp>
#include <myscan/detail/iterators/views.hpp>
#include <myscan/myscan.hpp>

namespace {

namespace described = myscan::detail;
using negation = ::cuda::std::negate<int>;

struct user_function {
  template <class... Args>
  __host__ __device__ int operator()(Args... /*args*/) const {
    return 0;
  }
};

std::array<int, 100> numbers{};

/// Where in `numbers` the arrays behind items 10 to 13 start.
template <class It>
std::vector<std::ptrdiff_t> arrays_behind(const It& it) {
  std::vector<std::ptrdiff_t> found;
  described::for_each_array(it, 10, 4, [&](const void* lowest, int /*item_bytes*/) {
    found.push_back(static_cast<const int*>(lowest) - numbers.data());
  });
  return found;
}

/// A letter for each of: calls user code, is transparent, covers arrays.
template <class It>
void require_description(const It& it, const std::string& facts, const std::vector<std::ptrdiff_t>& arrays) {
  CHECK(std::string(described::calls_user_code<It> ? "u" : "") + (described::is_transparent<It> ? "t" : "") +
            (described::covers_arrays<It> ? "c" : "") ==
        facts);
  CHECK(arrays_behind(it) == arrays);
}

}  // namespace

TEST_CASE("Thrust's iterators and myscan's views are described, and others are not trusted") {
  int* const at = numbers.data();
  require_description(at + 5, "tc", {15});
  require_description(thrust::device_vector<int>::iterator(thrust::device_ptr<int>(at)), "tc", {10});
  require_description(thrust::counting_iterator<int>(0), "tc", {});
  require_description(thrust::make_discard_iterator(), "tc", {});
  require_description(thrust::reverse_iterator<int*>(at + 50), "t", {36});
  require_description(described::device::reversed_view<int*>{at + 49}, "t", {36});
  require_description(thrust::make_transform_iterator(at, negation{}), "", {10});
  require_description(thrust::make_transform_iterator(thrust::reverse_iterator<int*>(at + 50), user_function{}), "u",
                      {36});
  require_description(thrust::make_transform_output_iterator(at, user_function{}), "uc", {10});
  require_description(thrust::make_permutation_iterator(at, at + 20), "", {30});
  require_description(thrust::make_zip_iterator(::cuda::std::make_tuple(at, at + 20)), "tc", {10, 30});
  require_description(std::make_move_iterator(thrust::make_permutation_iterator(at, at)), "u", {});
}

#if CCCL_VERSION >= 3002000
TEST_CASE("libcu++'s iterators are described as their twins are") {
  int* const at = numbers.data();
  require_description(::cuda::counting_iterator<int>(0), "tc", {});
  require_description(::cuda::constant_iterator<int>(0), "tc", {});
  require_description(::cuda::discard_iterator(), "tc", {});
  require_description(::cuda::std::reverse_iterator<int*>(at + 50), "t", {36});
  require_description(::cuda::make_transform_iterator(at, negation{}), "", {10});
  require_description(::cuda::make_transform_iterator(at, user_function{}), "u", {10});
  require_description(::cuda::make_transform_output_iterator(at, user_function{}), "uc", {10});
  require_description(::cuda::make_permutation_iterator(at, at + 20), "", {30});
  require_description(::cuda::make_zip_iterator(at, at + 20), "tc", {10, 30});
  require_description(::cuda::make_zip_transform_iterator(user_function{}, at, at + 20), "u", {10, 30});
}
#endif

TEST_CASE("a permutation whose indices lie in ordinary host memory is refused, unless the GPU can read them") {
  int reads_pageable = 0;
  cudaDeviceGetAttribute(&reads_pageable, cudaDevAttrPageableMemoryAccess, 0);
  const auto in = thrust::make_permutation_iterator(thrust::counting_iterator<int>(0), numbers.data());
  const auto scan = [&] { thrust::inclusive_scan(myscan::par, in, in + 9, thrust::make_discard_iterator()); };
  if (reads_pageable != 0) {
    REQUIRE_NOTHROW(scan());
  } else {
    REQUIRE_THROWS_AS(scan(), std::invalid_argument);
  }
}
