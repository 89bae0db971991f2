// The cases for DeviceSegmentedScan: inclusive sums, in segments of random lengths with 32-bit offsets.
#pragma once

#include "data.cuh"

namespace bench {
namespace {  // NOLINT(google-build-namespaces)

enum class placing {
  packed,    // one array of offsets, as in CSR
  gaps,      // an eighth of each segment's room is left out
  shuffled,  // the same, in a random order
};

struct segmented_case {
  index_t mean;  // none for the skewed mix: half the items in one segment, and half in segments of about 8
  placing place;

  [[nodiscard]] __host__ __device__ index_t count(const arena& a) const {
    return mean == 0 ? a.size / 16 + 1 : (a.size - 1) / mean + 1;
  }
  [[nodiscard]] __host__ __device__ int* begins(const arena& a) const { return as<int>(a.aux); }
  [[nodiscard]] __host__ __device__ int* ends(const arena& a) const {
    return begins(a) + (place == placing::packed ? 1 : count(a));
  }

  /// Where the room of segment `s` starts.
  [[nodiscard]] __device__ index_t start(const arena& a, index_t s) const {
    return s == count(a) ? a.size : min(segment_start(s, mean == 0 ? 8 : mean), a.size);
  }

  [[nodiscard]] __device__ index_t end(const arena& a, index_t s) const {
    const index_t next = start(a, s + 1);
    return place == placing::packed ? next : next - (next - start(a, s) + static_cast<index_t>(noise(~s) % 8)) / 8;
  }

  __device__ void write(const arena& a, index_t s) const {
    const index_t room = place == placing::shuffled ? s * 1'000'000'007 % count(a) : s;
    begins(a)[s] = static_cast<int>(start(a, room));
    ends(a)[s] = static_cast<int>(end(a, room));
  }

  /// Per item of the buffer.
  [[nodiscard]] double moved_bytes(int value_bytes) const {
    const double segments = 1.0 / static_cast<double>(mean == 0 ? 16 : mean);
    return place == placing::packed ? 2 * value_bytes + 4 * segments : 1.75 * value_bytes + 8 * segments;
  }
};

/// Calls `visit(name, case, value)`.
template <class Visit>
void for_each_segmented_case(Visit visit) {
  const auto add = [&](const std::string& kind, index_t mean, placing place, auto value) {
    visit("segmented/" + kind + "mean" + std::to_string(mean), segmented_case{mean, place}, value);
  };
  for (const index_t mean : {4, 32, 1000, 32'768, 1'000'000, 1 << 24}) add("", mean, placing::packed, float{});
  visit("segmented/skewed", segmented_case{0, placing::packed}, float{});
  for (const index_t mean : {32, 1000, 32'768}) {
    add("gaps-", mean, placing::gaps, float{});
    add("shuffled-", mean, placing::shuffled, float{});
    add("u8-", mean, placing::packed, std::uint8_t{});
    add("u8-gaps-", mean, placing::gaps, std::uint8_t{});
    add("f64-", mean, placing::packed, double{});
    add("f64-gaps-", mean, placing::gaps, double{});
  }
}

template <class DeviceSegmentedScan>
bool register_segmented_peer(const std::string& peer) {
  for_each_segmented_case([&](const std::string& name, segmented_case c, auto value) {
    using T = decltype(value);
    const step run = [=](const arena& a) {
      std::size_t bytes = a.storage_bytes;
      check(DeviceSegmentedScan::InclusiveSegmentedSum(a.storage, bytes, as<T>(a.in), as<T>(a.out), c.begins(a),
                                                       c.ends(a), c.count(a), a.stream));
    };
    runners().push_back({name, peer, run});
  });
  return true;
}

}  // namespace
}  // namespace bench
