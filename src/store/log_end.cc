#include "log_end.h"

#include <algorithm>
#include <bit>
#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>
#include <fstream>

namespace tracemill {
namespace {

namespace fs = std::filesystem;

// A log is a row of blocks, which no record crosses. A record has a checksum (4 bytes), the length
// of its data (2), a type that is not zero (1), and the data.
constexpr std::size_t block_size = 32 << 10;
constexpr std::size_t length_at = 4;
constexpr std::size_t type_at = 6;
constexpr std::size_t header_size = 7;
constexpr std::size_t sector_size = 512;

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::size_t claimed_size(std::string_view record) {
  return header_size + boost::endian::load_little_u16(bytes_of(record) + length_at);
}

bool starts_with_record(std::string_view bytes, bool checks_sum) {
  if (bytes.size() < header_size || bytes[type_at] == 0 || claimed_size(bytes) > bytes.size()) {
    return false;
  }
  if (!checks_sum) return true;
  boost::crc_optimal<32, 0x1edc6f41, ~0U, ~0U, true, true> crc32c;
  crc32c.process_bytes(&bytes[type_at], claimed_size(bytes) - type_at);
  const std::uint32_t masked = std::rotr<std::uint32_t>(crc32c.checksum(), 15) + 0xa282ead8;
  return masked == boost::endian::load_little_u32(bytes_of(bytes));
}

bool is_blank(std::string_view bytes) { return bytes.find_first_not_of('\0') == bytes.npos; }

// Whether the record at `begin` runs on past the block's last written sector, and hides no other.
bool is_cut_short(std::string_view block, std::size_t begin) {
  const std::size_t sectors = block.find_last_not_of('\0') / sector_size + 1;
  const std::size_t written = std::min(block.size(), sectors * sector_size);
  if (begin + claimed_size(block.substr(begin)) <= written) return false;
  for (std::size_t later = begin + header_size; later < written; ++later) {
    if (starts_with_record(block.substr(later), true)) return false;
  }
  return true;
}

bool ends_in_blank_sector(const fs::path& path) {
  constexpr auto sector = static_cast<std::streamoff>(sector_size);
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = file.tellg();
  if (size <= 0) return false;
  file.seekg((size - 1) / sector * sector);
  return is_blank(std::string(std::istreambuf_iterator<char>(file), {}));
}

// RocksDB begins a new file with an empty write while it recovers from a crash.
bool holds_no_data(const fs::path& path) {
  constexpr std::size_t empty_write_size = header_size + 12;
  std::error_code gone;
  return fs::file_size(path, gone) <= empty_write_size;
}

}  // namespace

LogEnd find_log_end(std::vector<fs::path> files, bool checks_sums) {
  const bool is_blank_end = std::ranges::any_of(files, ends_in_blank_sector);
  std::erase_if(files, holds_no_data);
  std::ranges::sort(files);
  std::optional<LogEnd::Break> stop;
  std::string buffer(block_size, '\0');
  for (const fs::path& path : files) {
    std::ifstream file(path, std::ios::binary);
    for (std::uintmax_t at = 0; file.read(buffer.data(), block_size).gcount() > 0;
         at += block_size) {
      const std::string_view block(buffer.data(), file.gcount());
      std::string_view rest = block;
      while (!stop && starts_with_record(rest, checks_sums || is_blank_end)) {
        rest.remove_prefix(claimed_size(rest));
      }
      if (rest.size() < header_size) continue;  // A block's padding.
      const std::size_t begin = block.size() - rest.size();
      const bool is_early = !is_blank(rest) && (stop || !is_cut_short(block, begin));
      if (!stop) stop = {path, at + begin, path == files.back()};
      if (is_early) return {.early = stop};
    }
  }
  return {.is_blank = is_blank_end};
}

}  // namespace tracemill
