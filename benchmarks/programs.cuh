// The calls that dataframe, graph and text programs make: their functions and iterators read memory. A peer's file
// instantiates every one, through the members of `thrust_calls`.
#pragma once

#include <thrust/copy.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/unique.h>

#include "frame.cuh"

namespace bench {
namespace {  // NOLINT(google-build-namespaces)

template <class Policy>
struct thrust_calls {
  Policy policy;
  index_t size;

  template <class In, class Out, class Test>
  void copy_if(In in, Out out, Test test) const {
    thrust::copy_if(policy, in, in + size, out, test);
  }
  template <class In, class Stencil, class Out, class Test>
  void copy_if(In in, Stencil stencil, Out out, Test test) const {
    thrust::copy_if(policy, in, in + size, stencil, out, test);
  }
  template <class In, class Out, class Same>
  void unique(In in, Out out, Same same) const {
    thrust::unique_copy(policy, in, in + size, out, same);
  }
  template <class Keys, class Values, class KeysOut, class Out, class Same, class Op>
  void reduce(Keys keys, Values values, KeysOut keys_out, Out out, Same same, Op op) const {
    thrust::reduce_by_key(policy, keys, keys + size, values, keys_out, out, same, op);
  }
  template <class Keys, class KeysOut>
  void encode(Keys keys, KeysOut keys_out, int* lengths) const {
    thrust::reduce_by_key(policy, keys, keys + size, thrust::constant_iterator<int>(1), keys_out, lengths);
  }
  template <class In, class Out, class Op>
  void scan(In in, Out out, Op op) const {
    thrust::inclusive_scan(policy, in, in + size, out, op);
  }
};

template <class F, class It = thrust::counting_iterator<int>>
auto mapped(F f, It it = It(0)) {
  return thrust::make_transform_iterator(it, f);
}

/// Each of these calls `visit(name, data, call)`, where `call(peer, frame)` does the work.
template <class Visit>
void for_each_lookup(Visit visit) {
  for (const int kib : {64, 1024, 65'536}) {
    const frame_data data{8, kib * 256};
    const std::string table = "-" + std::to_string(kib) + "KiB";
    visit("copy_if/lookup" + table, data,
          [](auto peer, frame f) { peer.copy_if(f.ids, f.out<int>(), looks_up{f.table}); });
    visit("stencil/lookup" + table, data, [](auto peer, frame f) {
      peer.copy_if(f.ids, thrust::make_permutation_iterator(f.table, f.ids), f.out<int>(), is_odd{});
    });
    visit("unique/lookup" + table, data,
          [](auto peer, frame f) { peer.unique(f.ids, f.out<int>(), looks_up{f.table}); });
  }
  for (const int entries : {100, 20'000}) {
    visit("copy_if/search-" + std::to_string(entries), frame_data{8, entries},
          [=](auto peer, frame f) { peer.copy_if(f.ids, f.out<int>(), is_in{f.table, entries}); });
  }
}

template <class Visit>
void for_each_filter(Visit visit) {
  const thrust::counting_iterator<int> rows(0);
  const auto filter = [&](const std::string& name, auto test_for) {
    visit("copy_if/" + name, {}, [=](auto peer, frame f) { peer.copy_if(rows, f.out<int>(), test_for(f)); });
  };
  filter("1-column", [](frame f) { return columns_pass<1>{f}; });
  filter("2-columns", [](frame f) { return columns_pass<2>{f}; });
  filter("3-columns", [](frame f) { return columns_pass<3>{f}; });
  filter("validity-mask", [](frame f) { return valid_and_passes{f}; });
  filter("string", [](frame f) { return has_comma{f}; });
  visit("stencil/2-columns", {},
        [=](auto peer, frame f) { peer.copy_if(rows, mapped(columns_pass<2>{f}), f.out<int>(), is_odd{}); });
  visit("stencil/zipped-bytes", {}, [=](auto peer, frame f) {
    peer.copy_if(rows, thrust::make_zip_iterator(f.text, f.bytes), f.out<int>(), ends_field{});
  });
  visit("unique/2-columns", {}, [=](auto peer, frame f) { peer.unique(rows, f.out<int>(), same_row{f}); });
  for (const int run : {1, 4, 1000}) {
    const std::string runs = "-run" + std::to_string(run);
    visit("unique/bytes" + runs, frame_data{run},
          [](auto peer, frame f) { peer.unique(f.bytes, f.out<std::uint8_t>(), ::cuda::std::equal_to<>{}); });
    visit("run-length/bytes" + runs, frame_data{run},
          [](auto peer, frame f) { peer.encode(f.bytes, f.out<std::uint8_t>(), f.second<int>()); });
    visit("run-length/i32" + runs, frame_data{run},
          [](auto peer, frame f) { peer.encode(f.a, f.out<int>(), f.second<int>()); });
  }
}

template <class Visit>
void for_each_reduction(Visit visit) {
  const thrust::counting_iterator<int> rows(0);
  const ::cuda::std::equal_to<> same;
  const ::cuda::std::plus<> plus;
  visit("reduce_by_key/2-columns", {},
        [=](auto peer, frame f) { peer.reduce(rows, f.x, f.out<int>(), f.second<float>(), same_row{f}, plus); });
  visit("reduce_by_key/argmax", {},
        [=](auto peer, frame f) { peer.reduce(f.a, rows, f.out<int>(), f.second<int>(), same, larger_row{f.x}); });
  visit("reduce_by_key/sorted-order", {}, [=](auto peer, frame f) {
    peer.reduce(thrust::make_permutation_iterator(f.ids, f.order), thrust::make_permutation_iterator(f.x, f.order),
                f.out<int>(), f.second<float>(), same, plus);
  });
  visit("reduce_by_key/lookup-64KiB", frame_data{8, 64 * 256},
        [=](auto peer, frame f) { peer.reduce(f.ids, f.a, f.out<int>(), f.second<int>(), looks_up{f.table}, plus); });
  for (const int run : {1, 2, 4, 1000}) {
    const std::string runs = "-run" + std::to_string(run);
    visit("reduce_by_key/i32" + runs, frame_data{run},
          [=](auto peer, frame f) { peer.reduce(f.a, f.x, f.out<int>(), f.second<float>(), same, plus); });
    visit("reduce_by_key/i64" + runs, frame_data{run},
          [=](auto peer, frame f) { peer.reduce(f.b, f.x, f.out<std::int64_t>(), f.second<float>(), same, plus); });
    visit("reduce_by_key/quotient" + runs, {}, [=](auto peer, frame f) {
      peer.reduce(mapped(divides_by{run}), f.x, f.out<int>(), f.second<float>(), same, plus);
    });
    visit("reduce_by_key/in-place" + runs, frame_data{run, 0, true}, [=](auto peer, frame f) {
      peer.reduce(f.out<int>(), f.second<float>(), f.out<int>(), f.second<float>(), same, plus);
    });
  }
}

template <class Visit>
void for_each_scan(Visit visit) {
  const ::cuda::std::plus<> plus;
  visit("scan/degrees-in-order", {},
        [=](auto peer, frame f) { peer.scan(mapped(degree{f.ends}), f.out<int>(), plus); });
  visit("scan/degrees-of-frontier", {},
        [=](auto peer, frame f) { peer.scan(mapped(degree{f.ends}, f.order), f.out<int>(), plus); });
  visit("scan/valid-values", {}, [=](auto peer, frame f) { peer.scan(mapped(valid_value{f}), f.out<int>(), plus); });
  visit("scan/string", {}, [=](auto peer, frame f) { peer.scan(mapped(count_commas{f}), f.out<int>(), plus); });
  visit("scan/table-of-states", frame_data{8, 256},
        [](auto peer, frame f) { peer.scan(f.ids, f.out<int>(), adds_by_table{f.table}); });
  visit("scan/scattered-output", {},
        [=](auto peer, frame f) { peer.scan(f.a, thrust::make_permutation_iterator(f.out<int>(), f.order), plus); });
  visit("scan/4-state-machine", {},
        [](auto peer, frame f) { peer.scan(mapped(transitions<4>{}, f.text), f.out<std::uint8_t>(), follows<4>{}); });
  visit("scan/8-state-machine", {},
        [](auto peer, frame f) { peer.scan(mapped(transitions<8>{}, f.text), f.out<std::uint32_t>(), follows<8>{}); });
}

/// A build compiles one part per file, to use more cores.
template <class Visit>
void for_each_program(Visit visit) {
  const auto named = [&](const std::string& name, frame_data data, auto call) { visit("program/" + name, data, call); };
  if constexpr (BENCHMARK_PART == 0) {
    for_each_lookup(named);
  } else if constexpr (BENCHMARK_PART == 1) {
    for_each_filter(named);
  } else if constexpr (BENCHMARK_PART == 2) {
    for_each_reduction(named);
  } else {
    for_each_scan(named);
  }
}

/// Registers the calls of `peer_for(arena)` as a way to do every case.
template <class PeerFor>
bool register_program_peer(const std::string& peer, PeerFor peer_for) {
  for_each_program([&](const std::string& name, frame_data /*data*/, auto call) {
    runners().push_back({name, peer, [=](const arena& a) { call(peer_for(a), frame(a)); }});
  });
  return true;
}

}  // namespace
}  // namespace bench
