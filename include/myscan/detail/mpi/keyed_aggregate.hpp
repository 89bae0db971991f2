// What a rank tells the others about a part with keys, and how two such aggregates combine.
#pragma once

#include <cuda/std/tuple>

#include <myscan/detail/model/problem.hpp>

MYSCAN_BEGIN_HOST_LAYER(mpi)

/// The aggregate of a range with keys. "First" and "last" segment are meant in the direction of the scan.
template <class Key, class Acc>
struct keyed_aggregate {
  index_t lead;  // the length of the first segment
  Key left_key;
  Key right_key;
  Acc value;  // of the last segment
  bool cut;   // whether there is more than one
};

// The second pass calls the user's functions directly, so the compiler still checks where they can run.

template <class Key, class Acc>
struct item_aggregate {
  MYSCAN_ANY_SPACE
  template <class Pair>
  MYSCAN_HOST_DEVICE keyed_aggregate<Key, Acc> operator()(const Pair& item) const {
    return {1, cstd::get<0>(item), cstd::get<0>(item), static_cast<Acc>(detail::castable<Acc>(cstd::get<1>(item))),
            false};
  }
};

/// With a sum, the value is then the length of the last segment.
struct count_key {
  MYSCAN_ANY_SPACE
  template <class Key>
  MYSCAN_HOST_DEVICE keyed_aggregate<Key, index_t> operator()(const Key& key) const {
    return {1, key, key, 1, false};
  }
};

template <bool Reverse, class Op, class Predicate>
struct combine_keyed {
  Op op;
  Predicate same;

  MYSCAN_ANY_SPACE
  template <class Key, class Acc>
  MYSCAN_HOST_DEVICE keyed_aggregate<Key, Acc> operator()(keyed_aggregate<Key, Acc> left,
                                                          keyed_aggregate<Key, Acc> right) {
    const auto continues = static_cast<bool>(same(left.right_key, right.left_key));
    const keyed_aggregate<Key, Acc> earlier = Reverse ? right : left;
    const keyed_aggregate<Key, Acc> later = Reverse ? left : right;
    return {earlier.lead + (continues && !earlier.cut ? later.lead : 0), left.left_key, right.right_key,
            continues && !later.cut ? static_cast<Acc>(op(left.value, right.value)) : later.value,
            left.cut || right.cut || !continues};
  }
};

template <class Acc, class Segments>
struct rank_aggregate : type_is<Acc> {};
template <class Acc, class Keys, class Predicate>
struct rank_aggregate<Acc, key_segments<Keys, Predicate>> : type_is<keyed_aggregate<value_t<Keys>, Acc>> {};

MYSCAN_END_HOST_LAYER
