// Turns a deadlock of the GPU into a failed test.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>

namespace test {

/// Ends the process unless it is destroyed in time, since no call returns from a deadlock.
class watchdog {
 public:
  explicit watchdog(int seconds)
      : watch_(std::async(std::launch::async, [seconds, done = done_.get_future()] {
          if (done.wait_for(std::chrono::seconds(seconds)) == std::future_status::ready) return;
          std::fprintf(stderr, "The test did not end within %d s.\n", seconds);
          std::_Exit(1);
        })) {}
  ~watchdog() { done_.set_value(); }
  watchdog(const watchdog&) = delete;
  watchdog& operator=(const watchdog&) = delete;

 private:
  std::promise<void> done_;
  std::future<void> watch_;
};

}  // namespace test
