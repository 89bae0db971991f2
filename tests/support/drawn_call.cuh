// A call with a random shape and aliasing, whose arrays and scratch memory lie between canaries.
#pragma once

#include <deque>

#include "fenced.cuh"
#include "listed.cuh"

namespace test {

enum class entry { scan, thrust, device_scan, segmented_scan };

struct shift_rises {
  __host__ __device__ bool operator()(const affine& previous, const affine& current) const {
    return static_cast<int>(previous.shift) < static_cast<int>(current.shift);
  }
};

/// The arrays of one call, and what it should make of them.
class drawn_call {
 public:
  drawn_call(rng& random, index_t about, entry way, cut kind, start from, bool has_totals, bool exclusive, bool reverse)
      : shape(kind, random, about), yields(random() % 3 == 0), lines_(shape.lines(kind)) {
    if (way == entry::segmented_scan) {
      list.emplace(random, shape.offsets, all_placings[random() % 3]);
      lines_ = list->lines();
    } else if (kind == cut::keys || kind == cut::flags) {
      lines_.erase(std::remove_if(lines_.begin(), lines_.end(), [](auto l) { return l.count == 0; }), lines_.end());
    }
    const index_t size = list ? list->room : shape.size;
    const auto count = static_cast<index_t>(lines_.size());
    items_ = tabulate(size, affine::at);
    keys_ = tabulate(static_cast<index_t>(shape.keys.size()), [&](index_t i) { return affine(1, shape.keys[i]); });
    slots_ = tabulate(count + 1, [](index_t s) { return affine::at(-5 - s); });

    // The output is the values, the keys or neither. One init lies in it or among the totals.
    const index_t target = below(random, kind == cut::keys ? 3 : 2);
    results_ = target == 0 ? items_ : (target == 2 ? keys_ : std::vector(size, affine(2, 2)));
    const index_t init_place = from == start::iterator && size > 0 && random() % 2 == 0 ? below(random, size) : -1;
    init = init_place >= 0 ? results_[init_place] : slots_[0];

    in = arrays_.emplace_back(items_).begin();
    keys = arrays_.emplace_back(keys_).begin();
    totals = arrays_.emplace_back(slots_).begin();
    out_array_ = target == 1 ? 3 : target / 2;
    if (target == 1) arrays_.emplace_back(results_);
    out = arrays_[out_array_].begin();
    init_source = init_place >= 0 ? out + init_place : totals;

    const auto model =
        model_scan(items_, lines_, shape.stride, compose{}, from == start::none ? std::nullopt : std::optional(init),
                   exclusive, reverse, from == start::each ? slots_ : std::vector<affine>{});
    for (const segmentation::line line : lines_) {
      for (index_t k = 0, i = line.first; k < line.count; ++k, i += shape.stride) results_[i] = model.out[i];
    }
    for (index_t s = 0; has_totals && s < count; ++s) slots_[s] = model.totals[s].value_or(slots_[s]);
  }

  void require_results() const;

  segmentation shape;
  bool yields;
  std::optional<segment_list<int>> list;
  affine init{1, 1};
  affine* in;
  affine* keys;
  affine* totals;
  affine* out;
  affine* init_source;
  fenced_allocator scratch;

 private:
  std::vector<segmentation::line> lines_;
  std::vector<affine> items_;
  std::vector<affine> keys_;
  std::vector<affine> slots_;
  std::vector<affine> results_;
  std::deque<fenced_array<affine>> arrays_;
  index_t out_array_;
};

// With assertions inside the class, nvcc 13.0 does not finish.
inline void drawn_call::require_results() const {
  CAPTURE(items_.size(), lines_.size(), out_array_, init_source - out, yields);
  check(cudaDeviceSynchronize());
  scratch.require_fences();
  REQUIRE_SAME(arrays_[out_array_].read(), results_);
  REQUIRE_SAME(arrays_[2].read(), slots_);
  if (out != in) REQUIRE_SAME(arrays_[0].read(), items_);
  if (out_array_ != 1) REQUIRE_SAME(arrays_[1].read(), keys_);
}

}  // namespace test
