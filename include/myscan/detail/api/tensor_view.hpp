// An mdspan as an iterator and a stride for each dimension.
#pragma once

#include <cuda/std/array>
#include <cuda/std/mdspan>

#include <myscan/detail/iterators/cccl.hpp>
#include <myscan/detail/model/iterators.hpp>

#if CCCL_VERSION >= 3000000
#  include <cuda/mdspan>
#endif

MYSCAN_BEGIN_HOST_LAYER(api)

template <class T>
using tensor_members_t = cstd::void_t<typename T::mapping_type, typename T::accessor_type>;

template <class T>
inline constexpr bool is_tensor = is_valid<tensor_members_t, T> && !is_valid<category_t, T>;

/// Whether a pointer can stand in for an accessor. Any other may find its elements as it likes, whatever its types.
template <class Accessor>
inline constexpr bool is_plain_accessor = is_instance_of<cstd::default_accessor, Accessor>;

/// Whether each step in a dimension moves as far as any other. The first item need not lie at the data handle.
template <class Tensor>
inline constexpr bool has_strides = Tensor::is_always_strided()
#if CCCL_VERSION >= 3004000
                                    || cstd::is_same_v<typename Tensor::layout_type, ::cuda::layout_stride_relaxed>
#endif
    ;

#if CCCL_VERSION >= 3000000
template <class T, std::size_t Alignment>
inline constexpr bool is_plain_accessor<cstd::aligned_accessor<T, Alignment>> = true;
template <class Inner>
inline constexpr bool is_plain_accessor<::cuda::restrict_accessor<Inner>> = is_plain_accessor<Inner>;
#endif
#if CCCL_VERSION >= 3001000
template <class Inner>
inline constexpr bool is_plain_accessor<::cuda::host_accessor<Inner>> = is_plain_accessor<Inner>;
template <class Inner>
inline constexpr bool is_plain_accessor<::cuda::device_accessor<Inner>> = is_plain_accessor<Inner>;
template <class Inner>
inline constexpr bool is_plain_accessor<::cuda::managed_accessor<Inner>> = is_plain_accessor<Inner>;
#endif

/// The offset of the item whose index is 1 in `dimension`, if there is such a one, and 0 in all others.
MYSCAN_ANY_SPACE
template <class Tensor, std::size_t... Dimensions>
MYSCAN_HOST_DEVICE index_t offset_after_step(const Tensor& tensor, [[maybe_unused]] std::size_t dimension,
                                             cstd::index_sequence<Dimensions...> /*all*/) {
  using index = typename Tensor::index_type;
  return static_cast<index_t>(tensor.mapping()(static_cast<index>(Dimensions == dimension ? 1 : 0)...));
}

/// Item (i, j, ...) of a tensor is `origin()[i * strides[0] + j * strides[1] + ...]`.
template <class Tensor>
class tensor_view {
  static constexpr std::size_t rank = Tensor::rank();

 public:
  cstd::array<index_t, rank> extents{};
  cstd::array<index_t, rank> strides{};  // 0 where there is no step to take

  /// It asks the mapping itself, since `stride()` may be unsigned.
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE explicit tensor_view(const Tensor& tensor) : tensor_(tensor) {
    if constexpr (rank > 0) {
      index_t size = 1;
      for (std::size_t i = rank; i-- > 0; size *= extents[i]) {
        extents[i] = static_cast<index_t>(tensor.extent(i));
        if (extents[i] > 1) strides[i] = size;
      }
      if constexpr (has_strides<Tensor>) {
        if (size == 0) return;
        constexpr cstd::make_index_sequence<rank> all;
        first_ = api::offset_after_step(tensor, rank, all);
        for (std::size_t i = 0; i < rank; ++i) {
          if (extents[i] > 1) strides[i] = api::offset_after_step(tensor, i, all) - first_;
        }
      }
    }
  }

  /// `Element` is the tensor's, or the same but constant.
  MYSCAN_ANY_SPACE
  template <class Element = typename Tensor::element_type>
  MYSCAN_HOST_DEVICE auto origin() const {
    using accessor = typename Tensor::accessor_type;
    if constexpr (has_strides<Tensor> && is_plain_accessor<accessor>) {
      Element* const handle = tensor_.data_handle();
      return handle + first_;
    } else if constexpr (has_strides<Tensor>) {
      return accessor_iterator<accessor, none>(tensor_.accessor(), tensor_.data_handle(), none{}, first_);
    } else {
      using mapping = typename Tensor::mapping_type;
      return accessor_iterator<accessor, mapping>(tensor_.accessor(), tensor_.data_handle(), tensor_.mapping(), 0);
    }
  }

 private:
  const Tensor& tensor_;
  index_t first_ = 0;
};

MYSCAN_END_HOST_LAYER
