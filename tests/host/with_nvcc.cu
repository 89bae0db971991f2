// The host tests again, in a build that also has kernels.
#include <thrust/device_vector.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/system/cuda/memory_resource.h>
#include <thrust/universal_vector.h>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <complex>

#include "../support/look_alikes.cuh"
#include "containers.cpp"  // NOLINT(bugprone-suspicious-include)

namespace {

struct custom_plus {
  __host__ __device__ int operator()(int a, int b) const { return a + b; }
};

template <class Unused>
struct negate_as {
  __host__ __device__ int operator()(int x) const { return -x; }
};

/// The memory space that the types of a scan from `In` to a raw pointer prove.
template <class In>
std::string proven_space() {
  namespace detail = myscan::detail;
  using none = detail::none;
  using proven =
      detail::backend::spaces_by_type<detail::problem<detail::scan_mode<int, int, detail::scan_kind::inclusive>, In, In,
                                                      int*, custom_plus, none, none, none, none>>;
  return std::string(proven::host ? "host" : "") + (proven::device ? "device" : "");
}

template <class Policy>
void require_settings(Policy policy, cudaStream_t stream, bool waits) {
  REQUIRE(thrust::cuda_cub::stream(policy) == stream);
  REQUIRE(thrust::cuda_cub::must_perform_optional_synchronization(policy) == waits);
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
  CHECK(proven_space<thrust::transform_iterator<negate_as<host>, int*>>().empty());
  CHECK(proven_space<thrust::transform_iterator<negate_as<list>, device>>() == "device");
  CHECK(proven_space<thrust::transform_iterator<negate_as<device>, host>>() == "host");
  CHECK(proven_space<thrust::counting_iterator<host>>().empty());
  CHECK(proven_space<thrust::permutation_iterator<host, thrust::counting_iterator<int>>>() == "host");
  CHECK(proven_space<std::move_iterator<std::reverse_iterator<device>>>() == "device");
  CHECK(proven_space<
            thrust::zip_iterator<::cuda::std::tuple<int*, thrust::transform_iterator<negate_as<int>, list>>>>() ==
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

TEST_CASE("an iterator or a function object is known by its name, not by its form") {
  namespace detail = myscan::detail;
  namespace launch = detail::launch;
  using test::grade;
  STATIC_REQUIRE(detail::is_contiguous<thrust::device_ptr<int>>);
  STATIC_REQUIRE(detail::is_contiguous<thrust::device_vector<int>::const_iterator>);
  STATIC_REQUIRE(detail::is_contiguous<thrust::universal_vector<int>::iterator>);
  STATIC_REQUIRE(detail::is_contiguous<thrust::cuda::pointer<int>>);
  STATIC_REQUIRE(detail::is_contiguous<ints::iterator>);
  STATIC_REQUIRE(!detail::is_contiguous<test::every_second>);
  STATIC_REQUIRE(!detail::is_constant_iterator<test::squares>);

  struct derived_zip : thrust::zip_iterator<::cuda::std::tuple<int*, int*>> {};
  STATIC_REQUIRE(!detail::is_transparent<derived_zip>);

  STATIC_REQUIRE(launch::is_host_device<std::plus<int>>);
  STATIC_REQUIRE(launch::is_host_device<std::negate<short>>);
  STATIC_REQUIRE(launch::is_host_device<std::plus<grade<1>>>);
  STATIC_REQUIRE(!launch::is_host_device<std::plus<grade<0>>>);
  STATIC_REQUIRE(!launch::is_host_device<std::equal_to<grade<0>>>);
#if THRUST_VERSION < 300000
  STATIC_REQUIRE(launch::is_host_device<thrust::equal_to<grade<0>>>);
  STATIC_REQUIRE(!launch::is_host_device<thrust::equal_to<grade<1>>>);
#endif
}

#if CCCL_VERSION >= 3002000
TEST_CASE("count_to counts what goes to the discard iterator of libcu++") {
  const ints keys{7, 7, 8, 9, 9};
  ints count(1);
  myscan::unique_copy(myscan::par, keys.begin(), keys.end(), ::cuda::discard_iterator(),
                      myscan::count_to(count.begin()));
  REQUIRE(count[0] == 3);
}
#endif

#if CCCL_VERSION >= 3004000
TEST_CASE("the views of libcu++ are scanned through pointers, with an offset and negative strides too") {
  using shape = ::cuda::std::dextents<int, 2>;
  using relaxed = ::cuda::layout_stride_relaxed::mapping<shape>;
  ints data{1, 2, 3, 4, 5, 6, 7};
  const relaxed mirrored(shape(2, 3), relaxed::strides_type(3, -1), 3);
  const ::cuda::host_mdspan<int, shape, ::cuda::layout_stride_relaxed> view(data.data(), mirrored);
  myscan::scan(myscan::par, view, view, myscan::axis(1));
  REQUIRE(data == ints{1, 9, 7, 4, 18, 13, 7});

  const ::cuda::restrict_mdspan<int, shape> restricted(data.data(), 2, 3);
  STATIC_REQUIRE(std::is_pointer_v<decltype(myscan::detail::api::tensor_view(view).origin())>);
  STATIC_REQUIRE(std::is_pointer_v<decltype(myscan::detail::api::tensor_view(restricted).origin())>);
}
#endif

TEST_CASE("every spelling of a policy keeps its stream and whether it waits") {
  thrust::device_allocator<char> allocator;
  thrust::cuda::memory_resource resource;
  cudaStream_t s = cudaStreamPerThread;
  require_settings(myscan::par, cudaStreamLegacy, true);
  require_settings(myscan::par_nosync, cudaStreamLegacy, false);
  require_settings(myscan::par.on(s), s, true);
  require_settings(myscan::par_nosync.on(s), s, false);
  require_settings(myscan::par(allocator).on(s), s, true);
  require_settings(myscan::par_nosync(&resource).on(s), s, false);
  require_settings(myscan::par.yielding(), cudaStreamLegacy, true);
  require_settings(myscan::par_nosync.yielding()(allocator).on(s), s, false);
  require_settings(myscan::with(thrust::cuda::par(allocator).on(s)).yielding(), s, true);
  require_settings(myscan::with(thrust::device), cudaStreamLegacy, true);
  require_settings(myscan::with(thrust::cuda::par_nosync.on(s)), s, false);
  require_settings(myscan::with(thrust::cuda::par(allocator).on(s)), s, true);
}
