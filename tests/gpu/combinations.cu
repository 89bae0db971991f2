// Features drawn together: front end, segments, init, totals, direction, aliasing and length. Every array that a scan
// may write, and its scratch memory, lies between canaries.
#include <thrust/device_ptr.h>

#include "../support/drawn_call.cuh"
#include "../support/watchdog.hpp"

using namespace test;

/// Thrust's own proxy needs a default constructor.
struct affine_reference {
  using pointer = thrust::device_ptr<affine>;
  affine* place;
  __host__ __device__ pointer operator&() const { return pointer(place); }
  __host__ __device__ operator affine() const { return *place; }  // NOLINT(google-explicit-constructor)
};

namespace {

template <class F>
void under_policy(drawn_call& c, F f) {
  c.yields ? f(myscan::par(c.scratch).yielding()) : f(myscan::par(c.scratch));
}

template <cut Cut, start Start, bool Totals, bool Exclusive, bool Reverse>
void through_scan(drawn_call& c) {
  segment_arrays<gpu_array, Cut == cut::keys ? cut::none : Cut> segments{c.shape};
  const auto options = std::tuple_cat(
      option_if<Totals>([&](auto) { return myscan::total_to(c.totals); }),
      options_for<Exclusive, Reverse, Start, false>(c.init, c.init_source), std::tuple(myscan::op(compose{})),
      option_if < Cut == cut::keys > ([&](auto) { return myscan::by_keys(c.keys, shift_rises{}); }),
      segments.options());
  under_policy(c, [&](auto policy) {
    std::apply([&](auto... o) { myscan::scan(policy, c.in, c.in + c.shape.size, c.out, o...); }, options);
  });
}

/// An init in memory is a proxy for Thrust, and a future value for CUB.
template <entry Way, start Start>
auto init_of(drawn_call& c) {
  if constexpr (Start != start::iterator) {
    return c.init;
  } else if constexpr (Way == entry::thrust) {
    return affine_reference{c.init_source};
  } else {
    return cub::FutureValue<affine>(c.init_source);
  }
}

template <cut Cut, start Start>
void through_thrust(drawn_call& c) {
  const index_t size = c.shape.size;
  const auto init = init_of<entry::thrust, Start>(c);
  under_policy(c, [&](auto policy) {
    if constexpr (Cut == cut::keys) {
      thrust::exclusive_scan_by_key(policy, c.keys, c.keys + size, c.in, c.out, init, shift_rises{}, compose{});
    } else {
      thrust::inclusive_scan(policy, c.in, c.in + size, c.out, init, compose{});
    }
  });
}

template <cut Cut, start Start>
void through_device_scan(drawn_call& c) {
  using scans = myscan::DeviceScan;
  const auto init = init_of<entry::device_scan, Start>(c);
  c.scratch.in_two_phases([&](void* storage, std::size_t& bytes) {
    if constexpr (Cut == cut::keys) {
      return scans::InclusiveScanByKey(storage, bytes, c.keys, c.in, c.out, compose{}, c.shape.size, shift_rises{});
    } else {
      return scans::ExclusiveScan(storage, bytes, c.in, c.out, compose{}, init, c.shape.size);
    }
  });
}

template <start Start, bool Exclusive>
void through_segmented_scan(drawn_call& c, const segment_list<int>& list) {
  using scans = myscan::DeviceSegmentedScan;
  const gpu_array<int> begins(list.begins);
  const gpu_array<int> ends(list.ends);
  const auto init = init_of<entry::segmented_scan, Start>(c);
  c.scratch.in_two_phases([&](void* storage, std::size_t& bytes) {
    if constexpr (Exclusive) {
      return scans::ExclusiveSegmentedScan(storage, bytes, c.in, c.out, begins.begin(), ends.begin(), list.count(),
                                           compose{}, init);
    } else {
      return scans::InclusiveSegmentedScanInit(storage, bytes, c.in, c.out, begins.begin(), ends.begin(), list.count(),
                                               compose{}, init);
    }
  });
}

template <entry Way, cut Cut, start Start, bool Totals, bool Exclusive, bool Reverse = false>
void check_drawn(rng& random) {
  const index_t lap = myscan::detail::device::ring::lap_tiles * tile_items<affine>(true);
  std::vector<index_t> sizes{0, lap + below(random, lap / 8)};
  if (Way == entry::segmented_scan) sizes.push_back(2 * lap + below(random, lap / 8));
  for (int i = 0; i < 8; ++i) sizes.push_back(any_size(random, 21));
  for (const index_t size : sizes) {
    CAPTURE(Way, Cut, Start, Totals, Exclusive, Reverse, size);
    drawn_call c(random, size, Way, Cut, Start, Totals, Exclusive, Reverse);
    if constexpr (Way == entry::scan) through_scan<Cut, Start, Totals, Exclusive, Reverse>(c);
    if constexpr (Way == entry::thrust) through_thrust<Cut, Start>(c);
    if constexpr (Way == entry::device_scan) through_device_scan<Cut, Start>(c);
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): value() throws
    if constexpr (Way == entry::segmented_scan) through_segmented_scan<Start, Exclusive>(c, c.list.value());
    c.require_results();
  }
}

/// Each combination takes seconds to compile. So every kind of segment meets every kind of init, and the number is the
/// seed for the rest.
template <int Number>
void check_drawn_options(rng& random) {
  constexpr cut kinds[] = {cut::none, cut::keys, cut::flags, cut::slice, cut::rows, cut::columns};
  constexpr cut kind = kinds[Number % 6];
  constexpr auto from = static_cast<start>(Number / 6);
  constexpr std::uint64_t bits = noise(Number) >> 8;
  if constexpr (from != start::each || Number % 6 >= 3) {
    check_drawn<entry::scan, kind, from, bits % 3 != 0, from != start::none && (bits & 16) != 0, (bits & 32) != 0>(
        random);
  }
}

template <int... Numbers>
void check_drawn_options(rng& random, std::integer_sequence<int, Numbers...> /*numbers*/) {
  (check_drawn_options<Numbers>(random), ...);
}

}  // namespace

TEST_CASE("options that are drawn together write their results and nothing else", "[large]") {
  require_gpu();
  const watchdog limit(280);
  rng random(29);
  check_drawn_options(random, std::make_integer_sequence<int, 24>{});
}

TEST_CASE("so do the front ends of Thrust and CUB, with each kind of init", "[large]") {
  require_gpu();
  const watchdog limit(280);
  rng random(30);
  check_drawn<entry::thrust, cut::none, start::iterator, false, false>(random);
  check_drawn<entry::thrust, cut::keys, start::iterator, false, true>(random);
  check_drawn<entry::device_scan, cut::none, start::iterator, false, true>(random);
  check_drawn<entry::device_scan, cut::keys, start::none, false, false>(random);
  check_drawn<entry::segmented_scan, cut::offsets, start::value, false, false>(random);
  check_drawn<entry::segmented_scan, cut::offsets, start::iterator, false, false>(random);
  check_drawn<entry::segmented_scan, cut::offsets, start::iterator, false, true>(random);
}
