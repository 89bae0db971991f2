// Turns the arguments of a myscan::scan of mdspans into a problem: a scan along an axis of a packed array, whose
// dimensions are in the order of the sizes of the output's strides.
#pragma once

#include <myscan/detail/api/scan_problem.hpp>
#include <myscan/detail/api/tensor_view.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)

template <class In, class Out, class Segments>
MYSCAN_HOST_DEVICE constexpr bool check_tensors() {
  if constexpr (!is_tensor<Out>) {
    static_assert(refused<Out>, "The scan of an mdspan is written to an mdspan.");
  } else if constexpr (!cstd::is_same_v<Segments, axis_number>) {
    static_assert(refused<In, Segments>,
                  "The scan of an mdspan needs myscan::axis, and takes no other kind of segment.");
  } else if constexpr (In::rank() != Out::rank()) {
    static_assert(refused<In, Out>, "The input and the output must be mdspans of the same rank.");
  } else {
    return true;
  }
  return false;
}

template <int Rank>
class tensor_shape {
 public:
  template <class In, class Out>
  MYSCAN_HOST_DEVICE tensor_shape(const tensor_view<In>& in, const tensor_view<Out>& out, axis_number axis)
      : axis_(axis.dimension) {
    api::require(axis_ >= 0 && axis_ < Rank, "myscan::axis must be at least 0, and below the rank");
    index_t across = 1;  // the other dimensions together
    for (int i = 0; Rank > i; ++i) {
      const dimension own{i, out.extents[i], in.strides[i], out.strides[i]};
      api::require(own.extent == in.extents[i], "myscan::scan: the input and the output must have the same extents");
      int place = i;
      for (; place > 0 && inner_first_[place - 1].distance() > own.distance(); --place) {
        inner_first_[place] = inner_first_[place - 1];
      }
      inner_first_[place] = own;
      size *= own.extent;
      if (i != axis_) across *= own.extent;
    }
    columns_.empty_count = size == 0 ? across : 0;
    for (const dimension& own : inner_first_) {
      columns_.length = own.extent;
      if (own.number == axis_) break;
      columns_.stride *= own.extent;
    }
    for (const dimension& own : inner_first_) {
      api::require(size == 0 || own.extent == 1 || own.out_stride != 0, "myscan::scan: the output has a stride of 0");
    }
  }

  index_t size = 1;

  template <class It>
  MYSCAN_HOST_DEVICE auto input(const It& origin) const {
    return walk(origin, [](const dimension& own) { return own.in_stride; });
  }
  template <class It>
  MYSCAN_HOST_DEVICE auto output(const It& origin) const {
    return walk(origin, [](const dimension& own) { return own.out_stride; });
  }

  /// An option as `along` would have it. Totals and inits are in row-major order, which `Reorders` says that the
  /// output's might not be.
  MYSCAN_ANY_SPACE
  template <bool Reorders, role Role, class Value>
  MYSCAN_HOST_DEVICE auto translate(const option<Role, Value>& given) const {
    if constexpr (Role == role::segments) {
      return option<Role, column_segments>(columns_);
    } else if constexpr (Reorders && Role == role::totals) {
      return option<Role, strided<Value>>(per_column(given.value));
    } else if constexpr (Reorders && is_init_sequence<Value>) {
      using reordered = init_sequence<strided<decltype(given.value.source)>>;
      return option<Role, reordered>(reordered(per_column(given.value.source)));
    } else {
      return given;
    }
  }

 private:
  struct dimension {
    int number;
    index_t extent;
    index_t in_stride;
    index_t out_stride;

    MYSCAN_HOST_DEVICE index_t distance() const { return detail::larger(out_stride, -out_stride); }
  };

  template <class It>
  using strided = strided_iterator<It, stride_map<Rank>>;

  /// Leaves out the dimensions for which `stride_of` is `skipped`.
  static constexpr index_t skipped = INT64_MIN;

  MYSCAN_ANY_SPACE
  template <class It, class StrideOf>
  MYSCAN_HOST_DEVICE strided<It> walk(const It& origin, StrideOf stride_of) const {
    stride_map<Rank> map;
    for (const dimension& own : inner_first_) {
      if (const index_t stride = stride_of(own); stride != skipped) map.enclose(own.extent, stride);
    }
    return {origin, map};
  }

  template <class It>
  MYSCAN_HOST_DEVICE strided<It> per_column(const It& origin) const {
    return walk(origin, [this](const dimension& own) {
      index_t stride = 1;
      for (const dimension& other : inner_first_) {
        if (other.number > own.number && other.number != axis_) stride *= other.extent;
      }
      return own.number == axis_ ? skipped : stride;
    });
  }

  index_t axis_;
  dimension inner_first_[detail::larger(Rank, 1)] = {};
  column_segments columns_{1, 1};
};

MYSCAN_ANY_SPACE
template <class In, class Out, class... Options>
MYSCAN_HOST_DEVICE auto tensor_problem(const In& in, const Out& out, const Options&... options) {
  using layout = typename Out::layout_type;
  constexpr int rank = Out::rank();
  constexpr bool reorders = rank > 2 && !cstd::is_same_v<layout, cstd::layout_right>;
  const tensor_view<In> from(in);
  const tensor_view<Out> to(out);
  const tensor_shape<rank> shape(from, to, detail::find_option<role::segments>(none{}, options...));
  const auto first = from.template origin<const typename In::element_type>();
  const auto target = to.origin();
  if constexpr (!has_strides<Out>) {
    api::require(out.mapping().is_unique(), "myscan::scan: the output's layout gives several items one place");
  }
  if constexpr (is_one_of<layout, cstd::layout_right, cstd::layout_left> &&
                cstd::is_same_v<typename In::layout_type, layout> && cstd::is_pointer_v<decltype(first)> &&
                cstd::is_pointer_v<decltype(target)>) {
    return api::scan_problem(first, shape.size, target, shape.template translate<reorders>(options)...);
  } else {
    return api::scan_problem(shape.input(first), shape.size, shape.output(target),
                             shape.template translate<reorders>(options)...);
  }
}

MYSCAN_END_HOST_LAYER
