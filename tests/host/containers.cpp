// Host data under myscan::par. Built by the host compiler, for the CPP device system, and by nvcc.
#include <thrust/host_vector.h>

#include <array>
#include <deque>
#include <forward_list>
#include <functional>
#include <list>
#include <string>

#include <myscan/myscan.hpp>

#include "../support/data.hpp"

namespace {

using ints = std::vector<int>;

}  // namespace

TEST_CASE("host containers are scanned with plain lambdas") {
  const auto digits = [](int a, int b) { return 10 * a + b; };
  const auto check = [&](auto container) {
    ints out;
    thrust::inclusive_scan(myscan::par, container.begin(), container.end(), std::back_inserter(out), digits);
    REQUIRE(out == ints{1, 12, 123});
    REQUIRE((thrust::exclusive_scan(myscan::par_nosync, container.begin(), container.end(), container.begin(), 9,
                                    digits) == container.end()));
    REQUIRE_SAME(container, (ints{9, 91, 912}));
  };
  const ints items{1, 2, 3};
  check(items);
  check(std::list<int>{1, 2, 3});
  check(std::forward_list<int>{1, 2, 3});
  check(std::deque<int>{1, 2, 3});
  check(thrust::host_vector<int>(items.begin(), items.end()));
}

TEST_CASE("host scans take values that own memory, and adaptors over host iterators") {
  std::vector<std::string> words{"a", "b", "c"};
  thrust::inclusive_scan(myscan::par, words.rbegin(), words.rend(), words.rbegin());
  REQUIRE(words == std::vector<std::string>{"cba", "cb", "c"});

  const std::list<char> letters{'x', 'y'};
  thrust::exclusive_scan(myscan::par, letters.begin(), letters.end(), words.begin(), std::string(">"));
  REQUIRE(words == std::vector<std::string>{">", ">x", "c"});

  const std::function<std::string(std::string, std::string)> bracket = [](const auto& a, const auto& b) {
    return "(" + a + b + ")";
  };
  const std::deque<std::string> keys{"k", "k", "l"};
  myscan::scan(myscan::par, keys.begin(), keys.end(), words.begin(), myscan::by_keys(keys.begin()), myscan::op(bracket),
               myscan::init(std::string("0")));
  REQUIRE(words == std::vector<std::string>{"(0k)", "((0k)k)", "(0l)"});

  ints out(3);
  thrust::transform_inclusive_scan(
      myscan::par, thrust::counting_iterator<int>(1), thrust::counting_iterator<int>(4), out.begin(),
      [](int x) { return x * x; }, std::plus<>{});
  REQUIRE(out == ints{1, 5, 14});
}

TEST_CASE("a host scan by key may overwrite its keys") {
  std::list<int> keys{1, 1, 2, 2, 2, 1};
  const ints values{1, 2, 3, 4, 5, 6};
  thrust::exclusive_scan_by_key(myscan::par, keys.begin(), keys.end(), values.begin(), keys.begin(), 1);
  REQUIRE_SAME(keys, (ints{1, 2, 1, 4, 8, 1}));
}

TEST_CASE("raw host pointers are scanned on the host under standard function objects") {
  std::array<int, 4> data{3, 1, 4, 1};
  const int keys[] = {7, 7, 8, 8};
  REQUIRE(thrust::inclusive_scan(myscan::par, data.begin(), data.end(), data.begin(), std::plus<>{}) == data.end());
  REQUIRE_SAME(data, (ints{3, 4, 8, 9}));
  thrust::inclusive_scan_by_key(myscan::par, keys, keys + 4, data.begin(), data.begin(), std::equal_to<>{},
                                ::cuda::minimum<>{});
  REQUIRE_SAME(data, (ints{3, 3, 8, 8}));
  thrust::inclusive_scan(myscan::par, data.rbegin(), data.rend(), data.rbegin());
  REQUIRE_SAME(data, (ints{22, 19, 16, 8}));

  int* const nothing = nullptr;
  REQUIRE(thrust::inclusive_scan(myscan::par, nothing, nothing, nothing) == nothing);
}
