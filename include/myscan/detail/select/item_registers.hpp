// Consecutive items in a thread's registers: by default its own, so that the warp can pack those that it keeps into the
// place of its warp tile.
#pragma once

#include <myscan/detail/device/tile/part.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Layout, int Count = Layout::thread_items>
class item_registers {
  using item = typename Layout::item;
  static constexpr int vector_items = Count % Layout::vector_items == 0 ? Layout::vector_items : 1;

 public:
  MYSCAN_DEVICE explicit item_registers(shared_items<item, Layout::padding> items) {
#pragma unroll
    for (int i = 0; i < Count / vector_items; ++i) vectors_[i] = items.template vector<vector_items>(i);
  }

  template <class T = item>
  MYSCAN_DEVICE T get(int i) const {
    return vectors_[i / vector_items].template get<T>(i % vector_items);
  }

 private:
  byte_vector<vector_items * sizeof(item)> vectors_[Count / vector_items];
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
