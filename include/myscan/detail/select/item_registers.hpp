// A thread's items in its registers, so that the warp can pack those that it keeps into the place of its warp tile.
#pragma once

#include <myscan/detail/device/tile/part.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Layout>
class item_registers {
  using item = typename Layout::item;

 public:
  MYSCAN_DEVICE item_registers(shared_items<item, Layout::padding> items, int lane) {
#pragma unroll
    for (int i = 0; i < Layout::thread_vectors; ++i) {
      vectors_[i] = items.template vector<Layout::vector_items>(lane * Layout::thread_vectors + i);
    }
  }

  template <class T = item>
  MYSCAN_DEVICE T get(int i) const {
    return vectors_[i / Layout::vector_items].template get<T>(i % Layout::vector_items);
  }

  MYSCAN_DEVICE void set(int i, const item& value) {
    device::insert(vectors_[i / Layout::vector_items], value, i % Layout::vector_items * sizeof(item));
  }

 private:
  byte_vector<Layout::vector_items * sizeof(item)> vectors_[Layout::thread_vectors];
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
