// Lists of segments of every kind, and what DeviceSegmentedScan should make of them.
#pragma once

#include <myscan/compat/cub.hpp>

#include "gpu.cuh"
#include "option_model.hpp"

namespace test {

enum class placing { packed, gaps, shuffled };

inline constexpr placing all_placings[] = {placing::packed, placing::gaps, placing::shuffled};

/// Segments with the lengths that `offsets` give, placed twice: for the input, and for a separate output.
template <class Offset = int>
struct segment_list {
  std::vector<Offset> begins;
  std::vector<Offset> ends;
  std::vector<Offset> targets;
  index_t room = 0;  // the items of a buffer that holds either placing

  segment_list(rng& random, const std::vector<index_t>& offsets, placing place) {
    const auto lengths =
        tabulate(static_cast<index_t>(offsets.size()) - 1, [&](index_t s) { return offsets[s + 1] - offsets[s]; });
    begins = placed(random, lengths, place);
    targets = placed(random, lengths, place);
    for (std::size_t s = 0; s < lengths.size(); ++s) {
      const bool backwards = lengths[s] == 0 && random() % 2 == 0;
      ends.push_back(static_cast<Offset>(backwards ? below(random, begins[s] + 1) : begins[s] + lengths[s]));
    }
  }

  [[nodiscard]] index_t count() const { return static_cast<index_t>(begins.size()); }

  [[nodiscard]] std::vector<segmentation::line> lines() const {
    return tabulate(count(), [&](index_t s) {
      return segmentation::line{static_cast<index_t>(begins[s]),
                                std::max<index_t>(ends[s], begins[s]) - index_t(begins[s])};
    });
  }

  /// `out` with the segments of `results` copied in, at their own positions or at the targets.
  template <class T>
  [[nodiscard]] std::vector<T> written(std::vector<T> out, const std::vector<T>& results, bool at_targets) const {
    const auto all = lines();
    for (std::size_t s = 0; s < all.size(); ++s) {
      std::copy_n(results.begin() + all[s].first, all[s].count, out.begin() + (at_targets ? targets : begins)[s]);
    }
    return out;
  }

 private:
  std::vector<Offset> placed(rng& random, const std::vector<index_t>& lengths, placing place) {
    auto order = tabulate(static_cast<index_t>(lengths.size()), [](index_t s) { return s; });
    if (place == placing::shuffled) std::shuffle(order.begin(), order.end(), random);
    const index_t rarity = 1 + any_size(random, 4);  // of gaps
    std::vector<Offset> starts(lengths.size());
    index_t next = below(random, 6);
    for (const index_t s : order) {
      if (place != placing::packed && below(random, rarity) == 0) next += below(random, 9);
      starts[s] = static_cast<Offset>(next);
      next += lengths[s];
    }
    room = std::max(room, next + 3);
    return starts;
  }
};

/// Makes both of the calls `call(storage, bytes)`, in dirty and misaligned storage.
inline void in_two_phases(const std::function<cudaError_t(void*, std::size_t&)>& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  recording_allocator dirty;
  char* const storage = dirty.allocate(bytes);
  check(call(storage, bytes));
  check(cudaDeviceSynchronize());
  dirty.deallocate(storage, bytes);
}

/// Checks an inclusive scan in place, or an exclusive one to separate targets. Gaps hold `poison`.
template <bool Exclusive, class T, class Op, class Offset>
void check_listed(const segment_list<Offset>& list, const T& poison, Op op) {
  CAPTURE(Exclusive, sizeof(T), list.count(), list.room);
  const std::vector<T> blank(list.room, poison);
  const std::vector<T> items = list.written(blank, tabulate(list.room, T::at), false);
  const T init = T::at(-5);
  const auto expected =
      model_scan(items, list.lines(), 1, op, Exclusive ? std::optional(init) : std::nullopt, Exclusive, false);

  const gpu_array<T> in(items);
  const gpu_array<T> out(Exclusive ? blank : std::vector<T>());
  const gpu_array<Offset> begins(list.begins);
  const gpu_array<Offset> ends(list.ends);
  const gpu_array<Offset> targets(list.targets);
  using scans = myscan::DeviceSegmentedScan;
  in_two_phases([&](void* storage, std::size_t& bytes) {
    if constexpr (Exclusive) {
      return scans::ExclusiveSegmentedScan(storage, bytes, in.begin(), out.begin(), begins.begin(), ends.begin(),
                                           targets.begin(), list.count(), op, init);
    } else {
      return scans::InclusiveSegmentedScan(storage, bytes, in.begin(), in.begin(), begins.begin(), ends.begin(),
                                           list.count(), op);
    }
  });
  REQUIRE_SAME((Exclusive ? out : in).read(), list.written(blank, expected.out, Exclusive));
}

}  // namespace test
