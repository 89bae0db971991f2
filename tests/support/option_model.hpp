// What the options of myscan::scan mean, as plain loops, and a check of one combination against them.
#pragma once

#include <optional>
#include <tuple>

#include <myscan/myscan.hpp>

#include "data.hpp"

namespace test {

enum class start { none, value, iterator, each };
enum class cut { none, keys, flags, offsets, slice, rows, columns };

/// The input's segments in every form. Keys rise within a segment, so the predicate's operands cannot be swapped.
struct segmentation {
  index_t size = 0;
  index_t length = 1;
  index_t stride = 1;
  std::vector<index_t> offsets;
  std::vector<int> keys;
  std::vector<unsigned char> flags;

  segmentation(cut kind, rng& random, index_t about) : size(about) {
    if (kind == cut::rows || kind == cut::columns) {
      stride = kind == cut::rows ? 1 : std::min(1 + any_size(random, 10), about + 1);
      length = 1 + (random() % 2 == 0 ? about / stride : std::min(any_size(random, 16), about / stride));
      size = (about + length * stride - 1) / (length * stride) * length * stride;
    } else if (kind == cut::slice) {
      const index_t skipped = std::min(any_size(random, 20) * (random() % 2 == 0 ? 1 : 4), size / 2);
      const index_t most = size - skipped;
      const index_t items =
          random() % 4 == 0 ? std::min(any_size(random, 14), most) : most - below(random, most / 4 + 1);
      offsets = random_offsets(random, items, 1 + any_size(random, 20));
      for (index_t& offset : offsets) offset += skipped;
    } else if (kind != cut::none) {
      offsets = random_offsets(random, size, 1 + any_size(random, 20));
      for (const index_t end : offsets) {
        if (end > static_cast<index_t>(flags.size()))
          flags.push_back(flags.empty() ? random() % 2 : 1 + random() % 255);
        flags.resize(end, 0);
      }
      for (const unsigned char flag : flags) keys.push_back(keys.empty() ? 0 : keys.back() + (flag != 0 ? -1 : 1));
    }
  }

  /// Rounds an axis up, so that its rows can move as vectors.
  void align(cut kind, index_t items) {
    if (kind != cut::rows && kind != cut::columns) return;
    index_t& inner = stride > 1 ? stride : length;
    size /= inner;
    inner = (inner + items - 1) / items * items;
    size *= inner;
  }

  struct line {
    index_t first;
    index_t count;
  };

  [[nodiscard]] std::vector<line> lines(cut kind) const {
    if (kind == cut::none) return {{0, size}};
    std::vector<line> all;
    for (std::size_t s = 1; s < offsets.size(); ++s) all.push_back({offsets[s - 1], offsets[s] - offsets[s - 1]});
    for (index_t outer = 0; offsets.empty() && outer < size; outer += length * stride) {
      for (index_t column = 0; column < stride; ++column) all.push_back({outer + column, length});
    }
    return all;
  }
};

struct rises {
  MYSCAN_HOST_DEVICE bool operator()(int previous, int current) const { return previous < current; }
};

template <class T>
struct expectation {
  std::vector<T> out;
  std::vector<std::optional<T>> totals;  // none for an empty segment with no init
};

/// Unless `each` is empty, it replaces `init`.
template <class T, class Op>
expectation<T> model_scan(const std::vector<T>& in, const std::vector<segmentation::line>& lines, index_t stride, Op op,
                          const std::optional<T>& init, bool exclusive, bool reverse, const std::vector<T>& each = {}) {
  expectation<T> e{in, {}};
  for (const segmentation::line line : lines) {
    std::optional<T> sum = each.empty() ? init : each[e.totals.size()];
    for (index_t k = 0; k < line.count; ++k) {
      const index_t i = line.first + (reverse ? line.count - 1 - k : k) * stride;
      const T next = !sum ? in[i] : (reverse ? op(in[i], *sum) : op(*sum, in[i]));
      e.out[i] = exclusive && sum ? *sum : next;
      sum = next;
    }
    e.totals.push_back(sum);
  }
  return e;
}

/// A host array with the interface of `gpu_array`.
template <class T>
struct host_array : std::vector<T> {
  explicit host_array(const std::vector<T>& items) : std::vector<T>(items) {}
  [[nodiscard]] const std::vector<T>& read() const { return *this; }
};

template <bool Wanted, class Make>
auto option_if([[maybe_unused]] Make make) {
  if constexpr (Wanted) {
    return std::tuple(make(0));
  } else {
    return std::tuple<>();
  }
}

/// The segments of a `shape` in `Array`s, for as long as a scan needs them.
template <template <class> class Array, cut Cut>
struct segment_arrays {
  const segmentation& shape;
  Array<int> keys{shape.keys};
  Array<unsigned char> flags{shape.flags};
  Array<index_t> offsets{shape.offsets};

  auto options() {
    return std::tuple_cat(
        option_if<(Cut == cut::keys)>([&](auto) { return myscan::by_keys(keys.begin(), rises{}); }),
        option_if<(Cut == cut::flags)>([&](auto) { return myscan::by_flags(flags.begin()); }),
        option_if<(Cut == cut::offsets || Cut == cut::slice)>(
            [&](auto) { return myscan::by_offsets(offsets.begin(), offsets.end()); }),
        option_if<(Cut == cut::rows)>([&](auto) { return myscan::along(shape.length); }),
        option_if<(Cut == cut::columns)>([&](auto) { return myscan::along(shape.length, shape.stride); }));
  }
};

/// The other options. Inits are read from where the totals go, in `slots`, unless there is one `init` for all.
template <bool Exclusive, bool Reverse, start Start, bool Totals, class T, class It>
auto options_for(const T& init, It slots) {
  return std::tuple_cat(option_if<Totals>([&](auto) { return myscan::total_to(slots); }),
                        option_if<Exclusive>([](auto) { return myscan::exclusive; }),
                        option_if<(Start == start::value)>([&](auto) { return myscan::init(init); }),
                        option_if<(Start == start::iterator)>([&](auto) { return myscan::init_from(slots); }),
                        option_if<(Start == start::each)>([&](auto) { return myscan::init_each(slots); }),
                        option_if<Reverse>([](auto) { return myscan::reverse; }));
}

/// Checks one combination of options on random shapes, in place and not, with the data in an `Array`.
template <template <class> class Array, cut Cut, bool Exclusive, bool Reverse, start Start, bool Totals,
          class T = affine, class Op = compose>
void check_options(const std::vector<index_t>& sizes) {
  rng random(7 + static_cast<int>(Cut));
  for (const index_t about : sizes) {
    const segmentation shape(Cut, random, about);
    const bool in_place = random() % 2 == 0;
    CAPTURE(Cut, Exclusive, Reverse, Start, Totals, shape.size, shape.length, shape.stride, shape.offsets.size(),
            in_place);

    const std::vector<T> items = tabulate(shape.size, T::at);
    const T init = T::at(-5);
    const auto lines = shape.lines(Cut);
    std::vector<T> slots = tabulate(static_cast<index_t>(lines.size()) + 1, [](index_t s) { return T::at(-5 - s); });
    auto expected =
        model_scan(items, lines, shape.stride, Op{}, Start == start::none ? std::nullopt : std::optional(init),
                   Exclusive, Reverse, Start == start::each ? slots : std::vector<T>{});

    if (Cut == cut::slice && !in_place) {
      std::fill(expected.out.begin(), expected.out.begin() + shape.offsets.front(), init);
      std::fill(expected.out.begin() + shape.offsets.back(), expected.out.end(), init);
    }

    Array<T> in(items);
    Array<T> other(std::vector<T>(shape.size, init));
    Array<T>& out = in_place ? in : other;
    Array<T> totals(slots);
    segment_arrays<Array, Cut> segments{shape};

    const auto options = std::tuple_cat(options_for<Exclusive, Reverse, Start, Totals>(init, totals.begin()),
                                        std::tuple(myscan::op(Op{})), segments.options());
    const auto end = std::apply(
        [&](auto... o) { return myscan::scan(myscan::par, in.begin(), in.end(), out.begin(), o...); }, options);

    REQUIRE((end == out.end()));
    REQUIRE_SAME(out.read(), expected.out);
    for (std::size_t s = 0; Totals && s < expected.totals.size(); ++s) slots[s] = expected.totals[s].value_or(slots[s]);
    REQUIRE_SAME(totals.read(), slots);
  }
}

}  // namespace test
