// Runs problems on the host. gpu.hpp has the same interface.
#pragma once

#include <stdexcept>

#include <myscan/detail/backend/total_slot.hpp>
#include <myscan/detail/model/sequential.hpp>

MYSCAN_BEGIN_HOST_LAYER(backend)

/// Throws unless the `count + 1` offsets ascend within [0, size].
template <class Offsets>
void check_offsets(offset_segments<Offsets> segments, index_t size) {
  auto previous = static_cast<index_t>(*segments.offsets);
  bool valid = previous >= 0;
  for (index_t i = 0; valid && i < segments.count; ++i) {
    const auto offset = static_cast<index_t>(*++segments.offsets);
    valid = previous <= offset;
    previous = offset;
  }
  if (!valid || previous > size) {
    throw std::invalid_argument(
        "myscan::by_offsets: the offsets must ascend, and lie between 0 and the number of items");
  }
}

struct host_backend {
  template <class Problem>
  auto execute(Problem p) const {
    if constexpr (is_instance_of<offset_segments, decltype(p.segments)>) backend::check_offsets(p.segments, p.size());
    return sequential::execute(p);
  }

  /// A member, so that it is compiled only where this backend may be chosen.
  template <class Algorithm, class... Args>
  auto execute_thrusts(const Args&... args) const {
    return Algorithm::sequential(args...);
  }

  template <class T, class ProblemFor>
  [[nodiscard]] T fetch_total(const ProblemFor& problem_for) const {
    bytes_of<T> total{};
    execute(problem_for(total_slot<T>{&total}, *this));
    return total.get();
  }

  template <class T>
  const T* upload(const T* items, index_t /*count*/) const {
    return items;
  }
};

MYSCAN_END_HOST_LAYER
