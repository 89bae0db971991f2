// myscan::mpi::scan on however many ranks it is started with. Every rank makes the whole input, and checks its part.
#include <thrust/device_ptr.h>
#include <catch2/catch_session.hpp>

#include <myscan/mpi.hpp>

#include "../support/gpu.cuh"
#include "../support/monotonic.hpp"
#include "../support/objects.hpp"

using namespace test;

namespace {

int own_rank = 0;
int ranks = 0;
int collectives = 0;
bool pass_bad_count = false;
bool as_in_a_session = false;

/// Where each rank's part starts. Parts are often empty, or cut where a segment is.
std::vector<index_t> random_partition(rng& random, const segmentation& shape) {
  std::vector<index_t> starts{0, shape.size};
  while (static_cast<int>(starts.size()) <= ranks) {
    const std::vector<index_t>& marked = random() % 2 == 0 || shape.offsets.empty() ? starts : shape.offsets;
    starts.push_back(random() % 2 == 0 ? below(random, shape.size + 1) : marked[random() % marked.size()]);
  }
  std::sort(starts.begin(), starts.end());
  return starts;
}

template <template <class> class Array, cut Cut, bool Exclusive, bool Reverse, bool Init>
void check_ranks(int trials, int most_bits) {
  for (int seed = 0; seed < trials; ++seed) {
    rng random(seed);
    const segmentation shape(Cut, random, seed == 0 ? 0 : any_size(random, most_bits));
    const std::vector<index_t> starts = random_partition(random, shape);
    const auto own_part = [&](const auto& whole) {
      using vector = std::decay_t<decltype(whole)>;
      return whole.empty() ? whole : vector(whole.begin() + starts[own_rank], whole.begin() + starts[own_rank + 1]);
    };
    CAPTURE(Cut, Exclusive, Reverse, Init, seed, own_rank, starts);

    const std::vector<affine> items = tabulate(shape.size, affine::at);
    const affine init = affine::at(-5);
    const affine blank = affine::at(-6);
    const auto expected = model_scan(items, shape.lines(Cut), 1, compose{}, Init ? std::optional(init) : std::nullopt,
                                     Exclusive, Reverse);

    Array<affine> data(own_part(items));
    Array<int> keys(own_part(shape.keys));
    Array<affine> total(std::vector{blank});
    const auto options =
        std::tuple_cat(std::tuple(myscan::op(compose{})), option_if<Init>([&](auto) { return myscan::init(init); }),
                       option_if<Exclusive>([](auto) { return myscan::exclusive; }),
                       option_if<Reverse>([](auto) { return myscan::reverse; }),
                       option_if<(Cut == cut::keys)>([&](auto) { return myscan::by_keys(keys.begin(), rises{}); }),
                       option_if<(Cut == cut::none)>([&](auto) { return myscan::total_to(total.begin()); }));
    collectives = 0;
    const auto end = std::apply(
        [&](auto... o) {
          return myscan::mpi::scan(myscan::par, MPI_COMM_WORLD, data.begin(), data.end(), data.begin(), o...);
        },
        options);

    // A REQUIRE would leave the other ranks waiting in the next scan.
    CHECK((end == data.end()));
    CHECK(collectives == 1);
    CHECK(first_difference(data.read(), own_part(expected.out)) == nowhere);
    if (Cut == cut::none) CHECK((total.read()[0] == expected.totals[0].value_or(blank)));
  }
}

template <template <class> class Array>
void check_options_across_ranks(int trials, int most_bits) {
  check_ranks<Array, cut::none, false, false, false>(trials, most_bits);
  check_ranks<Array, cut::none, true, true, true>(trials, most_bits);
  check_ranks<Array, cut::keys, false, false, false>(trials, most_bits);
  check_ranks<Array, cut::keys, true, true, true>(trials, most_bits);
}

/// The whole sequence, from every rank's part.
std::vector<float> joined(const std::vector<float>& own, const std::vector<index_t>& starts) {
  const std::vector<int> places(starts.begin(), starts.end());
  const auto counts = tabulate(ranks, [&](index_t rank) { return places[rank + 1] - places[rank]; });
  std::vector<float> whole(starts.back());
  MPI_Allgatherv(own.data(), counts[own_rank], MPI_FLOAT, whole.data(), counts.data(), places.data(), MPI_FLOAT,
                 MPI_COMM_WORLD);
  return whole;
}

template <template <class> class Array, cut Cut, bool Reverse, bool Init, class Op = std::plus<>>
void check_monotonic_ranks(int trials, int most_bits) {
  for (int seed = 0; seed < trials; ++seed) {
    rng random(seed);
    const segmentation shape(Cut, random, any_size(random, most_bits));
    const std::vector<index_t> starts = random_partition(random, shape);
    CAPTURE(Cut, Reverse, Init, seed, own_rank, starts);
    const std::vector<float> items = monotonic_items<float, Op>(random, shape.size, all_spreads[seed % 3]);
    const float start = Init ? 0.7F : 0;

    Array<int> keys(shape.keys);
    Array<float> total(std::vector<float>(Cut == cut::none ? 1 : 0));
    const auto scan = [&](const auto& further) {
      Array<float> data(std::vector(items.begin() + starts[own_rank], items.begin() + starts[own_rank + 1]));
      const auto options = std::tuple_cat(
          further, std::tuple(myscan::op(Op{})), option_if<Init>([&](auto) { return myscan::init(start); }),
          option_if<Reverse>([](auto) { return myscan::reverse; }), option_if<(Cut == cut::keys)>([&](auto) {
            return myscan::by_keys(keys.begin() + starts[own_rank], rises{});
          }),
          option_if<(Cut == cut::none)>([&](auto) { return myscan::total_to(total.begin()); }));
      std::apply(
          [&](auto... o) {
            myscan::mpi::scan(myscan::par, MPI_COMM_WORLD, data.begin(), data.end(), data.begin(), o...);
          },
          options);
      return joined(data.read(), starts);
    };
    const views<float> found{scan(std::tuple()), scan(std::tuple(myscan::exclusive)), total.read()};
    CHECK(first_breach<Op>(items, shape.lines(Cut), 1, Reverse, start, found) == "");
  }
}

}  // namespace

// MPI's profiling interface lets a program stand between a library and MPI.
int MPI_Allgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, int recvcount,
                  MPI_Datatype recvtype, MPI_Comm comm) {
  ++collectives;
  return PMPI_Allgather(sendbuf, pass_bad_count ? -1 : sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

int MPI_Initialized(int* flag) {
  const int code = PMPI_Initialized(flag);
  if (as_in_a_session) *flag = 0;
  return code;
}

TEST_CASE("only the predefined communicators need MPI_Init", "[host]") {
  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &own);
  std::vector<int> data(5, 1);
  const auto scan = [&](MPI_Comm on) { myscan::mpi::scan(myscan::par, on, data.begin(), data.end(), data.begin()); };
  as_in_a_session = true;
  CHECK_THROWS_AS(scan(MPI_COMM_WORLD), myscan::mpi::error);
  CHECK_NOTHROW(scan(own));
  as_in_a_session = false;
  CHECK(data.back() == 5 * (own_rank + 1));
  MPI_Comm_free(&own);
}

TEST_CASE("operators and predicates may change their operands and convert explicitly", "[host]") {
  rng random(1);
  const segmentation shape(cut::keys, random, index_t{20} * ranks);
  const std::vector<affine> items = tabulate(shape.size, affine::at);
  const affine init = affine::at(-5);
  const auto expected = model_scan(items, shape.lines(cut::keys), 1, compose{}, std::optional(init), true, false);
  const index_t first = index_t{20} * own_rank;
  std::vector<guarded<0>> out(20, guarded<0>(init));
  myscan::mpi::scan(myscan::par, MPI_COMM_WORLD, items.begin() + first, items.begin() + first + 20, out.begin(),
                    myscan::exclusive, myscan::init(guarded<0>(init)), myscan::op(greedy_compose{}),
                    myscan::by_keys(shape.keys.begin() + first, greedy_rises{}));
  for (int i = 0; i < 20; ++i) CHECK((out[i].map() == expected.out[first + i]));
}

TEST_CASE("host data", "[host]") {
  check_options_across_ranks<host_array>(150, 8);
  check_ranks<host_array, cut::keys, true, false, true>(150, 8);
  check_ranks<host_array, cut::keys, false, true, false>(150, 8);
}

TEST_CASE("sums and products of host floats are monotonic across ranks", "[host]") {
  check_monotonic_ranks<host_array, cut::none, false, false>(100, 12);
  check_monotonic_ranks<host_array, cut::none, true, true, std::multiplies<>>(100, 12);
  check_monotonic_ranks<host_array, cut::keys, false, true>(100, 12);
  check_monotonic_ranks<host_array, cut::keys, true, false>(100, 12);
}

TEST_CASE("ranks carry their sums in the type that accumulate_as names", "[host]") {
  std::vector<float> data{own_rank == 0 ? 0x1p24F : 1, 1};
  myscan::mpi::scan(myscan::par, MPI_COMM_WORLD, data.begin(), data.end(), data.begin(), myscan::accumulate_as<double>);
  CHECK(data == tabulate(2, [](index_t i) { return static_cast<float>((1 << 24) + index_t{2} * own_rank + i); }));
}

TEST_CASE("each item is read twice, and an exclusive sum starts from zero", "[host]") {
  const std::vector<int> ones(10, 1);
  std::vector<index_t> out(10);
  int reads = 0;
  const auto counted = thrust::make_transform_iterator(ones.begin(), [&](int x) { return ++reads, x; });
  myscan::mpi::scan(myscan::par, MPI_COMM_WORLD, counted, counted + 10, out.begin(), myscan::exclusive);
  CHECK(out == tabulate(10, [](index_t i) { return index_t{10} * own_rank + i; }));
  CHECK(reads == 20);
}

TEST_CASE("if one rank fails, all throw and none writes", "[host]") {
  for (int failing = 0; failing < ranks; ++failing) {
    std::vector<int> data(5, 1);
    const auto op = [&](int a, int b) { return own_rank == failing ? throw std::domain_error("failed") : a + b; };
    const auto scan = [&] {
      myscan::mpi::scan(myscan::par, MPI_COMM_WORLD, data.begin(), data.end(), data.begin(), myscan::op(op));
    };
    if (own_rank == failing) {
      CHECK_THROWS_AS(scan(), std::domain_error);
    } else {
      CHECK_THROWS_AS(scan(), myscan::mpi::error);
    }
    CHECK(data == std::vector<int>(5, 1));
  }
}

TEST_CASE("MPI's errors become exceptions, and the communicator keeps its handler", "[host]") {
  std::vector<int> data(5, 1);
  const auto scan = [&](MPI_Comm on) { myscan::mpi::scan(myscan::par, on, data.begin(), data.end(), data.begin()); };
  CHECK_THROWS_AS(scan(MPI_COMM_NULL), myscan::mpi::error);
  pass_bad_count = true;
  CHECK_THROWS_AS(scan(MPI_COMM_WORLD), myscan::mpi::error);
  pass_bad_count = false;

  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  CHECK(handler == MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
}

#ifndef WITHOUT_GPU_TESTS

TEST_CASE("device data", "[gpu]") {
  require_gpu();
  check_options_across_ranks<gpu_array>(30, 23);
}

TEST_CASE("sums of device floats are monotonic across ranks", "[gpu]") {
  require_gpu();
  check_monotonic_ranks<gpu_array, cut::none, false, true>(30, 22);
  check_monotonic_ranks<gpu_array, cut::keys, true, true>(60, 22);
}

TEST_CASE("a float init may be a proxy for an item that the scan overwrites", "[gpu]") {
  require_gpu();
  const gpu_array<float> data(std::vector(4, 1.0F));
  const gpu_array<int> keys(std::vector{1, 2, 0, 1});
  myscan::mpi::scan(myscan::par, MPI_COMM_WORLD, data.begin(), data.end(), data.begin(), myscan::reverse,
                    myscan::init(thrust::device_pointer_cast(data.begin())[3]), myscan::by_keys(keys.begin(), rises{}));
  CHECK(data.read() == std::vector{3.0F, 2.0F, 3.0F, 2.0F});
}

TEST_CASE("floats repeat for the same partition", "[gpu]") {
  require_gpu();
  const gpu_array<float> in(tabulate(3'000'000 + own_rank, rough_float));
  std::vector<float> first;
  for (int run = 0; run < 3; ++run) {
    const gpu_array<float> out(in.end() - in.begin());
    myscan::mpi::scan(myscan::par_nosync, MPI_COMM_WORLD, in.begin(), in.end(), out.begin(), myscan::init(0.1F));
    if (run == 0) first = out.read();
    CHECK(first_bit_difference(out.read(), first) == nowhere);
  }
}

#endif

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int status = Catch::Session().run(argc, argv);
  MPI_Finalize();
  return status;
}
