// Thrust's 16 scans as one list.
#pragma once

#include <thrust/scan.h>
#include <thrust/transform_scan.h>

namespace test {

/// Calls `visit(name, call)` for each overload, where `call(policy, keys, first, last, out)` makes it.
template <class T, class Op, class Predicate, class Transform, class Visit>
void for_each_overload(T init, Op op, Predicate same, Transform f, Visit visit) {
  const auto plain = [&](const char* name, auto call) {
    visit(name, [=](auto&& policy, auto /*keys*/, auto first, auto last, auto out) {
      return call(policy, first, last, out);
    });
  };
  const auto keyed = [&](const char* name, auto call) {
    visit(name, [=](auto&& policy, auto keys, auto first, auto last, auto out) {
      return call(policy, keys, keys + (last - first), first, out);
    });
  };
  plain("inclusive", [=](auto&&... a) { return thrust::inclusive_scan(a...); });
  plain("inclusive(op)", [=](auto&&... a) { return thrust::inclusive_scan(a..., op); });
  plain("inclusive(init, op)", [=](auto&&... a) { return thrust::inclusive_scan(a..., init, op); });
  plain("exclusive", [=](auto&&... a) { return thrust::exclusive_scan(a...); });
  plain("exclusive(init)", [=](auto&&... a) { return thrust::exclusive_scan(a..., init); });
  plain("exclusive(init, op)", [=](auto&&... a) { return thrust::exclusive_scan(a..., init, op); });
  keyed("inclusive by key", [=](auto&&... a) { return thrust::inclusive_scan_by_key(a...); });
  keyed("inclusive by key(pred)", [=](auto&&... a) { return thrust::inclusive_scan_by_key(a..., same); });
  keyed("inclusive by key(pred, op)", [=](auto&&... a) { return thrust::inclusive_scan_by_key(a..., same, op); });
  keyed("exclusive by key", [=](auto&&... a) { return thrust::exclusive_scan_by_key(a...); });
  keyed("exclusive by key(init)", [=](auto&&... a) { return thrust::exclusive_scan_by_key(a..., init); });
  keyed("exclusive by key(init, pred)", [=](auto&&... a) { return thrust::exclusive_scan_by_key(a..., init, same); });
  keyed("exclusive by key(init, pred, op)",
        [=](auto&&... a) { return thrust::exclusive_scan_by_key(a..., init, same, op); });
  plain("transform inclusive", [=](auto&&... a) { return thrust::transform_inclusive_scan(a..., f, op); });
  plain("transform inclusive(init)", [=](auto&&... a) { return thrust::transform_inclusive_scan(a..., f, init, op); });
  plain("transform exclusive", [=](auto&&... a) { return thrust::transform_exclusive_scan(a..., f, init, op); });
}

}  // namespace test
