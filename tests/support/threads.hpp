// Threads for tests.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace test {

/// Runs `work(thread)` in threads that start together, and rethrows what they throw.
inline void in_threads(int count, const std::function<void(int)>& work) {
  std::atomic<int> waiting{count};
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (int t = 0; t < count; ++t) {
    threads.push_back(std::async(std::launch::async, [&, t] {
      for (--waiting; waiting > 0;) std::this_thread::yield();
      work(t);
    }));
  }
  for (auto& thread : threads) thread.get();
}

}  // namespace test
