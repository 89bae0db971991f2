// Keys that a kernel of their own compares.
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include "../support/option_model.hpp"
#include "../support/plans.cuh"

using namespace test;

namespace {

template <class Word, int Words>
struct word_key {
  Word words[Words];

  __host__ __device__ bool operator==(const word_key& other) const {
    bool same = true;
    for (int i = 0; i < Words; ++i) same &= words[i] == other.words[i];
    return same;
  }
};

/// Is right only where its own constructor has put it.
struct rooted_key {
  int label;
  const rooted_key* root = this;

  __host__ __device__ explicit rooted_key(int own) : label(own) {}
  __host__ __device__ rooted_key(const rooted_key& other) : label(other.root->label) {}
  __host__ __device__ ~rooted_key() { root = nullptr; }
  __host__ __device__ rooted_key& operator=(const rooted_key& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    label = other.root->label;
    return *this;
  }
  __host__ __device__ bool operator==(const rooted_key& other) const {
    return root == this && other.root == &other && label == other.label;
  }
};

struct take_root {
  __host__ __device__ rooted_key operator()(int label) const { return rooted_key(label); }
};

/// Sums by the keys that `with_keys(labels, f)` gives to `f`, for lengths around a row, a warp's keys and a block's.
template <class WithKeys>
void check_sums_by(WithKeys with_keys) {
  rng random(5);
  for (const index_t size : {1, 2, 32, 33, 128, 129, 130, 513, 30'001}) {
    CAPTURE(size);
    const std::vector<int> labels = keys_for(random_offsets(random, size, 3));
    const std::vector<unsigned> items = tabulate(size, [](index_t i) { return static_cast<unsigned>(noise(i)); });
    std::vector<unsigned> expected(size);
    thrust::inclusive_scan_by_key(thrust::seq, labels.data(), labels.data() + size, items.data(), expected.data());
    const gpu_array<unsigned> values(items);
    with_keys(labels, [&](auto keys) {
      thrust::inclusive_scan_by_key(myscan::par, keys, keys + size, values.begin(), values.begin());
    });
    REQUIRE_SAME(values.read(), expected);
  }
}

/// Neighbours differ in one word, which is another each time. The keys start at their array's first word or its second.
template <class Word, int Words>
void check_word_keys() {
  for (const int shift : {0, 1}) {
    CAPTURE(sizeof(Word), Words, shift);
    check_sums_by([&](const std::vector<int>& labels, auto scan) {
      std::vector<Word> words(shift);
      std::vector<Word> key(Words);
      for (std::size_t i = 0; i < labels.size(); ++i) {
        if (i > 0 && labels[i] != labels[i - 1]) ++key[noise(static_cast<index_t>(i)) % Words];
        words.insert(words.end(), key.begin(), key.end());
      }
      const gpu_array<Word> keys(words);
      scan(reinterpret_cast<word_key<Word, Words>*>(keys.begin() + shift));
    });
  }
}

}  // namespace

TEST_CASE("wide keys of every width and alignment") {
  require_gpu();
  check_word_keys<unsigned char, 4>();
  check_word_keys<unsigned char, 37>();
  check_word_keys<unsigned short, 5>();
  check_word_keys<std::uint64_t, 2>();
  check_word_keys<unsigned, 16>();
  check_word_keys<unsigned, 75>();
}

TEST_CASE("wide keys that are zipped, or are objects") {
  require_gpu();
  check_sums_by([](const std::vector<int>& labels, auto scan) {
    const gpu_array<int> keys(labels);
    const gpu_array<double> zeros(std::vector<double>(labels.size()));
    scan(thrust::make_zip_iterator(zeros.begin(), keys.begin()));
  });
  check_sums_by([](const std::vector<int>& labels, auto scan) {
    const gpu_array<int> keys(labels);
    scan(thrust::make_transform_iterator(keys.begin(), take_root{}));
  });
}

TEST_CASE("a reverse scan by wide keys has totals and a count, under every plan") {
  require_gpu();
  using key = word_key<int, 3>;
  rng random(6);
  const index_t size = forced_size<int>(true);
  const std::vector<int> labels = keys_for(random_offsets(random, size, 40));
  const gpu_array<key> keys(tabulate(size, [&](index_t i) { return key{{7, 7, labels[i]}}; }));
  const std::vector<int> items = tabulate(size, [](index_t i) { return static_cast<int>(noise(i) % 1000); });
  std::vector<int> expected = items;
  for (index_t i = size - 1; i > 0; --i) {
    if (labels[i - 1] == labels[i]) expected[i - 1] += expected[i];
  }
  std::vector<int> expected_totals;
  for (index_t i = 0; i < size; ++i) {
    if (i == 0 || labels[i] != labels[i - 1]) expected_totals.push_back(expected[i]);
  }

  for_each_plan([&] {
    const gpu_array<int> values(items);
    const gpu_array<int> totals(static_cast<index_t>(expected_totals.size()));
    const gpu_array<std::size_t> count(1);
    myscan::scan(myscan::par, values.begin(), values.end(), values.begin(), myscan::reverse,
                 myscan::by_keys(keys.begin()), myscan::total_to(totals.begin()), myscan::count_to(count.begin()));
    REQUIRE_SAME(values.read(), expected);
    REQUIRE_SAME(totals.read(), expected_totals);
    REQUIRE(count.read()[0] == expected_totals.size());
  });
}
