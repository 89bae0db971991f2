// Writes measurements as a table, CSV or JSON.
#pragma once

#include <cstdio>
#include <fstream>
#include <ostream>

#include "registry.hpp"

namespace bench {

inline double percent_of_baseline(const measurement& m) { return 100 * m.baseline_microseconds / m.microseconds; }
inline double gigabytes_per_second(const measurement& m) { return m.bytes / m.microseconds / 1000; }

/// One line for the peers of one workload and size.
inline void print_row(const std::vector<measurement>& peers) {
  std::printf("%-36s %10lld", peers.front().workload.c_str(), static_cast<long long>(peers.front().size));
  for (const measurement& m : peers)
    std::printf(" | %s %.2f us %.1f%%", m.peer.c_str(), m.microseconds, percent_of_baseline(m));
  std::printf("\n");
  std::fflush(stdout);
}

inline void write_csv(std::ostream& file, const std::string& card, const std::vector<measurement>& all) {
  file << "card,case,peer,items,microseconds,gigabytes_per_second,percent_of_baseline\n";
  for (const measurement& m : all) {
    file << card << ',' << m.workload << ',' << m.peer << ',' << m.size << ',' << m.microseconds << ','
         << gigabytes_per_second(m) << ',' << percent_of_baseline(m) << '\n';
  }
}

inline void write_json(std::ostream& file, const std::string& card, const std::vector<measurement>& all) {
  const char* separator = "\n";
  file << '[';
  for (const measurement& m : all) {
    file << separator << R"(  {"card": ")" << card << R"(", "case": ")" << m.workload << R"(", "peer": ")" << m.peer
         << R"(", "items": )" << m.size << R"(, "microseconds": )" << m.microseconds << R"(, "gigabytes_per_second": )"
         << gigabytes_per_second(m) << R"(, "percent_of_baseline": )" << percent_of_baseline(m) << '}';
    separator = ",\n";
  }
  file << "\n]\n";
}

}  // namespace bench
