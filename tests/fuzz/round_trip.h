#pragma once

#include <optional>

#include "fuzz.h"
#include "tracemill/core/codec.h"

namespace tracemill {

// Any bytes are either refused or a record that survives being written and read again.
template <class Record>
std::optional<Record> decode_and_check(std::string_view bytes) {
  Record record;
  try {
    record = decode<Record>(bytes);
  } catch (const Error&) {
    return std::nullopt;
  }
  const std::string written = encode(record);
  require(written.size() <= bytes.size() && encode(decode<Record>(written)) == written);
  return record;
}

}  // namespace tracemill
