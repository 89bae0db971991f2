// Selections, reductions by key and counted segments on the host.
#include <iterator>
#include <list>
#include <sstream>
#include <string>

#include <myscan/detail/device/primitives/segment_flags.hpp>

#include "../support/selections.hpp"

using namespace test;

TEST_CASE("selections of host data give what thrust::seq does, in both forms") {
  for (int seed = 0; seed < 20; ++seed) {
    rng random(seed);
    const selection_data data(random, seed < 2 ? seed : any_size(random, 10));
    for_each_selection([&](const char* name, const auto& call) {
      CAPTURE(name, seed);
      data.require<host_array>(call, data.outcome_of<host_array>(call, thrust::seq));
    });
  }
}

TEST_CASE("selections take lists, streams, inserters, strings and plain lambdas") {
  std::list<std::string> words{"a", "a", "", "bc", "bc"};
  words.erase(thrust::unique(myscan::par, words.begin(), words.end()), words.end());
  std::vector<std::string> filled;
  thrust::copy_if(myscan::par, words.begin(), words.end(), std::back_inserter(filled),
                  [](const std::string& word) { return !word.empty(); });
  REQUIRE(filled == std::vector<std::string>{"a", "bc"});

  std::istringstream text("1 0 2");
  std::vector<int> numbers;
  thrust::remove_copy(myscan::par, std::istream_iterator<int>(text), std::istream_iterator<int>(),
                      std::back_inserter(numbers), 0);
  REQUIRE(numbers == std::vector{1, 2});
}

TEST_CASE("host scans by keys and by flags have totals and a count") {
  const std::vector<index_t> sizes{0, 1, 2, 40, 40, 40, 1000, 1000, 1000};
  check_counted<host_array, cut::keys, false, false, start::none>(sizes);
  check_counted<host_array, cut::keys, true, true, start::iterator>(sizes);
  check_counted<host_array, cut::flags, false, true, start::value>(sizes);

  std::vector<int> items{1, 1, 2};
  std::vector<int> totals;
  myscan::scan(myscan::par, items.begin(), items.end(), items.begin(), myscan::by_keys(items.begin()),
               myscan::total_to(std::back_inserter(totals)));
  REQUIRE(totals == std::vector{2, 2});
}

TEST_CASE("a set bit is found by its rank") {
  rng random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto bits = trial == 0 ? ~0U : static_cast<unsigned>(random() & (trial % 2 == 0 ? random() : ~0ULL));
    for (int place = 0, rank = 0; place < 32; ++place) {
      if ((bits >> place & 1) != 0) REQUIRE(myscan::detail::device::place_of_bit(bits, rank++) == place);
    }
  }
}

TEST_CASE("count_to counts what goes to an inserter, and what stays in a list") {
  std::list<int> items{7, 7, 8, 9, 9};
  std::vector<int> kept;
  std::vector<int> sums;
  int count = 0;
  myscan::reduce_by_key(myscan::par, items.begin(), items.end(), items.begin(), std::back_inserter(kept),
                        std::back_inserter(sums), myscan::count_to(&count));
  REQUIRE((count == 3 && kept == std::vector{7, 8, 9} && sums == std::vector{14, 8, 18}));
  myscan::remove(myscan::par, items.begin(), items.end(), 8, myscan::count_to(&count));
  REQUIRE(count == 4);
}
