// Host data under myscan::par. Built by the host compiler, for the CPP device system, and by nvcc.
#include <sys/wait.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/zip_iterator.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <forward_list>
#include <fstream>
#include <functional>
#include <list>
#include <memory>
#include <sstream>
#include <string>

#include <myscan/myscan.hpp>

#include "../support/data.hpp"

namespace {

using ints = std::vector<int>;

bool has_loaded_the_driver() {
  std::ostringstream maps;
  maps << std::ifstream("/proc/self/maps").rdbuf();
  return maps.str().find("libcuda.so") != std::string::npos;
}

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

// CTest starts a process for each test, so nothing else has loaded the driver.
TEST_CASE("a host scan does not start CUDA, and works in a forked child") {
  const auto scans = [] {
    int data[] = {1, 2, 3, 0};
    ints more{1, 2};
    thrust::inclusive_scan(myscan::par, data, data + 3, data);
    thrust::inclusive_scan(myscan::par_nosync, more.begin(), more.end(), more.begin());
    myscan::scan(myscan::par, data, data, data, myscan::along(1), myscan::total_to(data));
    return myscan::offsets(myscan::par, data, data + 3, data) == 10 && more.back() == 3;
  };
  const bool loaded_before = has_loaded_the_driver();
  REQUIRE(scans());
  REQUIRE(has_loaded_the_driver() == loaded_before);

  const pid_t child = fork();
  if (child == 0) _exit(scans() ? 0 : 1);
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  REQUIRE(status == 0);
}

TEST_CASE("a host transform gets the element itself") {
  std::vector<std::unique_ptr<int>> owners;
  for (const int value : {5, 6}) owners.push_back(std::make_unique<int>(value));
  const auto value_and_place = [&](const std::unique_ptr<int>& owner) {
    return *owner + static_cast<int>(&owner - owners.data());
  };
  ints out(2);
  thrust::transform_inclusive_scan(myscan::par, owners.begin(), owners.end(), out.begin(), value_and_place,
                                   std::plus<>{});
  REQUIRE(out == ints{5, 12});

  ints in{1, 2};
  const auto consume = [](int& x) { return std::exchange(x, 0); };
  thrust::transform_inclusive_scan(myscan::par, in.begin(), in.end(), out.begin(), consume, std::plus<>{});
  REQUIRE((out == ints{1, 3} && in == ints{1, 2}));
}

TEST_CASE("a host init may be a proxy reference, which the scan leaves as it is") {
  std::vector<bool> bits{true, false, true};
  thrust::exclusive_scan(myscan::par, bits.begin(), bits.end(), bits.begin(), bits[2], std::bit_xor<>{});
  REQUIRE(bits == std::vector{true, false, false});

  ints data{1, 2, 3};
  int start = 10;
  myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::init(std::ref(start)));
  REQUIRE((data == ints{11, 13, 16} && start == 10));

  using pair = ::cuda::std::tuple<int, int>;
  ints left{1, 2};
  ints right{3, 4};
  const auto zipped = thrust::make_zip_iterator(::cuda::std::make_tuple(left.begin(), right.begin()));
  thrust::exclusive_scan(myscan::par, zipped, zipped + 2, zipped, zipped[1], [](const pair& a, const pair& b) {
    return pair(::cuda::std::get<0>(a) + ::cuda::std::get<0>(b), ::cuda::std::get<1>(a) + ::cuda::std::get<1>(b));
  });
  REQUIRE((left == ints{2, 3} && right == ints{4, 7}));
}

TEST_CASE("an input that can be passed only once is not read ahead") {
  std::istringstream text("1 2 3");
  ints out;
  thrust::inclusive_scan(myscan::par, std::istream_iterator<int>(text), std::istream_iterator<int>(),
                         std::back_inserter(out));
  REQUIRE(out == ints{1, 3, 6});
}

#if CCCL_VERSION >= 3002000
TEST_CASE("the iterators of libcu++ work on host data wherever Thrust's do") {
  int out[4] = {};
  int keys[] = {1, 1, 2, 2};
  const ::cuda::counting_iterator<int> counting(1);
  thrust::inclusive_scan(myscan::par, counting, counting + 4, out);
  REQUIRE(out[3] == 10);
  const auto zipped = ::cuda::make_zip_iterator(keys + 0, ::cuda::constant_iterator<int>(7));
  thrust::inclusive_scan_by_key(myscan::par, zipped, zipped + 4, ::cuda::constant_iterator<int>(1), out);
  REQUIRE(out[3] == 2);
  myscan::scan(myscan::par, keys, keys + 4, ::cuda::discard_iterator{}, myscan::total_to(out));
  REQUIRE(out[0] == 6);

  ints data{1, 2, 3, 4};
  const auto doubled =
      ::cuda::make_transform_iterator(::cuda::make_strided_iterator(data.begin(), 2), [](int x) { return 2 * x; });
  thrust::inclusive_scan(myscan::par, doubled, doubled + 2, out, [](int a, int b) { return a * b; });
  REQUIRE(out[1] == 12);
}
#endif
