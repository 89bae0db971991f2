// Calls that make no sense. See check.cmake.
#include <thrust/device_ptr.h>

#include <myscan/myscan.hpp>

struct number {
  explicit number(int /*value*/) {}
  number operator+(number /*right*/) const { return *this; }
};

void refused(std::vector<int>& v, std::vector<number>& numbers, thrust::device_ptr<int> device) {
  const auto scan = [&](auto... options) { myscan::scan(myscan::par, v.begin(), v.end(), v.begin(), options...); };

  // REFUSAL: must be options
  scan(std::plus<>{});
  // REFUSAL: one start value
  scan(myscan::init(1), myscan::init_from(v.begin()));
  // REFUSAL: one kind of segment
  scan(myscan::by_flags(v.begin()), myscan::along(2));
  // REFUSAL: given twice
  scan(myscan::reverse, myscan::reverse);
  // REFUSAL: given twice
  scan(myscan::accumulate_as<long>, myscan::accumulate_as<double>);
  // REFUSAL: accumulate_as takes a type
  scan(myscan::accumulate_as<const long>);
  // REFUSAL: accumulate_as takes a type
  scan(myscan::accumulate_as<void>);
  // REFUSAL: accumulate_as takes a type
  scan(myscan::accumulate_as<int*>);
  // REFUSAL: count_to counts the segments of by_keys
  scan(myscan::along(2), myscan::count_to(v.begin()));
  // REFUSAL: count_to takes an iterator
  scan(myscan::by_keys(v.begin()), myscan::count_to(0));
  // REFUSAL: cannot go to an inserter
  scan(myscan::by_keys(v.begin()), myscan::reverse, myscan::total_to(std::back_inserter(v)));
  // REFUSAL: init_each needs segments that are numbered
  scan(myscan::by_keys(v.begin()), myscan::init_each(v.begin()));
  // REFUSAL: init_each needs segments that are numbered
  scan(myscan::init_each(v.begin()));
  // REFUSAL: cannot be an inserter
  myscan::scan(myscan::par, v.begin(), v.end(), std::back_inserter(v), myscan::reverse);
  // REFUSAL: no default constructor needs myscan::init
  myscan::scan(myscan::par, numbers.begin(), numbers.end(), numbers.begin(), myscan::exclusive);
  // REFUSAL: takes a CUDA execution policy such as
  myscan::scan(thrust::host, v.begin(), v.end(), v.begin());
  // REFUSAL: between a host container and device memory
  thrust::inclusive_scan(myscan::par, v.begin(), v.end(), device);
  // REFUSAL: must be compiled by nvcc
  thrust::inclusive_scan(myscan::par, device, device + 1, device);
}

struct by_value : ::cuda::std::default_accessor<int> {
  using reference = int;
};

void tensors(std::vector<int>& v) {
  const ::cuda::std::mdspan<int, ::cuda::std::dextents<int, 1>> line(v.data(), 6);
  const ::cuda::std::mdspan<int, ::cuda::std::dextents<int, 2>> image(v.data(), 2, 3);
  const ::cuda::std::mdspan<const int, ::cuda::std::dextents<int, 2>> constant(v.data(), 2, 3);
  const ::cuda::std::mdspan<int, ::cuda::std::dextents<int, 1>, ::cuda::std::layout_right, by_value> copies(v.data(),
                                                                                                            6);

  // REFUSAL: myscan::axis is for a scan of mdspans
  myscan::scan(myscan::par, v.begin(), v.end(), v.begin(), myscan::axis(0));
  // REFUSAL: needs myscan::axis
  myscan::scan(myscan::par, image, image, myscan::along(3));
  // REFUSAL: is written to an mdspan
  myscan::scan(myscan::par, image, v.begin(), myscan::axis(0));
  // REFUSAL: of the same rank
  myscan::scan(myscan::par, image, line, myscan::axis(0));
  // REFUSAL: The output must be an iterator that can be written through
  myscan::scan(myscan::par, image, constant, myscan::axis(0));
  // REFUSAL: The output must be an iterator that can be written through
  myscan::scan(myscan::par, line, copies, myscan::axis(0));
  // REFUSAL: takes no myscan::op
  myscan::linear_recurrence(myscan::par, v.begin(), v.end(), v.begin(), v.begin(), myscan::op(std::plus<>{}));
  // REFUSAL: The input must be given by iterators
  myscan::linear_recurrence(myscan::par, v.begin(), v.end(), v, v.begin());
}

struct no_plus {};

void mistaken(std::vector<int>& v, const std::vector<int>& constant, std::vector<no_plus>& odd, cudaStream_t stream) {
  const auto scan = [&](auto... options) { myscan::scan(myscan::par, v.begin(), v.end(), v.begin(), options...); };

  // REFUSAL: The output must be an iterator that can be written through
  thrust::inclusive_scan(myscan::par, v.begin(), v.end(), constant.begin());
  // REFUSAL: The output must be an iterator that can be written through
  myscan::offsets(myscan::par, v.begin(), v.end(), constant.begin());
  // REFUSAL: An output cannot be nullptr
  thrust::inclusive_scan(myscan::par, v.begin(), v.end(), nullptr);
  // REFUSAL: An output cannot be nullptr
  thrust::unique_copy(myscan::par, constant.begin(), constant.end(), nullptr);
  // REFUSAL: takes myscan::count_to
  v.erase(myscan::unique(myscan::par, v.begin(), v.end()), v.end());
  // REFUSAL: takes myscan::count_to
  myscan::copy_if(myscan::par, v.begin(), v.end(), v.begin(), std::logical_not<>{});
  // REFUSAL: total_to takes an iterator
  scan(myscan::total_to(constant.begin()));
  // REFUSAL: init_from takes an iterator
  scan(myscan::init_from(1));
  // REFUSAL: Keys and flags must be given by an iterator
  scan(myscan::by_flags(v));
  // REFUSAL: Keys need an operator==
  scan(myscan::by_keys(odd.begin()));
  // REFUSAL: The operator must take two values
  scan(myscan::op([](int a) { return a; }));
  // REFUSAL: The transform must take one element
  thrust::transform_inclusive_scan(
      myscan::par, v.begin(), v.end(), v.begin(), [](no_plus) { return 1; }, std::plus<>{});
  // REFUSAL: lacks the operator that the scan needs
  thrust::inclusive_scan(myscan::par, odd.begin(), odd.end(), odd.begin());
  // REFUSAL: A stream is not an execution policy
  myscan::offsets(stream, v.begin(), v.end(), v.begin());
  // REFUSAL: A stream is not an execution policy
  myscan::par_nosync(stream);
  // REFUSAL: A stream is not an execution policy
  myscan::with(stream);
  // REFUSAL: A stream is not an execution policy
  myscan::scan(stream, v.begin(), v.end(), v.begin());
}
