#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace tracemill {

// Where the records of RocksDB's write-ahead log stop. RocksDB takes several kinds of damage for
// the end that a crash leaves, and drops in silence every reply that follows.
struct LogEnd {
  struct Break {
    std::filesystem::path file;
    std::uintmax_t offset;
    bool is_in_last_file;  // Then nothing else in the store depends on what follows.
  };

  // In zeros: when a node dies, a file's size can reach the disk without its last sectors.
  bool is_blank = false;
  std::optional<Break> early;  // Set if more was written after the records stop, which is damage.
};

// Unless the end is blank or `checks_sums` is set, the checksums are left to RocksDB.
LogEnd find_log_end(std::vector<std::filesystem::path> files, bool checks_sums);

}  // namespace tracemill
