// The host tests again, in a build that also has kernels.
#include <thrust/device_ptr.h>
#include <thrust/iterator/permutation_iterator.h>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <complex>

#include "containers.cpp"  // NOLINT(bugprone-suspicious-include)

namespace {

struct custom_plus {
  __host__ __device__ int operator()(int a, int b) const { return a + b; }
};

template <class Unused>
struct negate_as {
  __host__ __device__ int operator()(int x) const { return -x; }
};

/// The side that the types of a scan from `In` to a raw pointer prove.
template <class In>
std::string proven_side() {
  namespace detail = myscan::detail;
  using none = detail::none;
  using proven = detail::front::type_proofs<detail::problem<detail::scan_mode<int, int, detail::scan_kind::inclusive>,
                                                            In, In, int*, custom_plus, none, none, none, none>>;
  return std::string(proven::host ? "host" : "") + (proven::device ? "device" : "");
}

}  // namespace

TEST_CASE("raw host pointers may hold a type whose arithmetic is the host's alone") {
  std::complex<double> data[] = {{1, 2}, {3, 4}};
  myscan::scan(myscan::par, data, data + 2, data, myscan::init(1));
  REQUIRE(data[1] == std::complex<double>(5, 6));
}

TEST_CASE("only the iterators that an adaptor walks prove where data lives") {
  using host = ints::iterator;
  using list = std::list<int>::iterator;
  using device = thrust::device_ptr<int>;
  CHECK(proven_side<thrust::transform_iterator<negate_as<host>, int*>>().empty());
  CHECK(proven_side<thrust::transform_iterator<negate_as<list>, device>>() == "device");
  CHECK(proven_side<thrust::transform_iterator<negate_as<device>, host>>() == "host");
  CHECK(proven_side<thrust::counting_iterator<host>>().empty());
  CHECK(proven_side<thrust::permutation_iterator<host, thrust::counting_iterator<int>>>() == "host");
  CHECK(proven_side<std::move_iterator<std::reverse_iterator<device>>>() == "device");
  CHECK(
      proven_side<thrust::zip_iterator<::cuda::std::tuple<int*, thrust::transform_iterator<negate_as<int>, list>>>>() ==
      "host");
}

TEST_CASE("raw host pointers with an unknown function are refused, naming the fix, unless the GPU can read them") {
  int data[] = {1, 2};
  const auto scan = [&] { thrust::inclusive_scan(myscan::par, data, data + 2, data, custom_plus{}); };
  int pageable_access = 0;
  if (cudaDeviceGetAttribute(&pageable_access, cudaDevAttrPageableMemoryAccess, 0) == cudaSuccess &&
      pageable_access != 0) {
    scan();
    REQUIRE(data[1] == 3);
    return;
  }
  const auto names_the_fix = Catch::Matchers::ContainsSubstring("container's own iterators");
  REQUIRE_THROWS_WITH(scan(), names_the_fix);
  REQUIRE(data[1] == 2);
}
