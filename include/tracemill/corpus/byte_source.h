#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace tracemill {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Fills `into`, and so returns less than its size only at the end.
  virtual std::size_t read(std::span<char> into) = 0;

  // How much of the file on disk has been turned into bytes returned, from 0 to 1.
  virtual double share_read() const = 0;
};

// The content of a file, unpacked if it begins as gzip or zstd does.
std::unique_ptr<ByteSource> open_bytes(const std::string& path);

// Converts to UTF-8. Bytes that `encoding` does not allow come out as 0xFF, which UTF-8 never has,
// so that they are reported by the reader, which knows the line.
std::unique_ptr<ByteSource> decode(std::unique_ptr<ByteSource> source, const std::string& encoding);

}  // namespace tracemill
