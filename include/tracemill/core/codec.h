#pragma once

// The bytes of stored records and of messages between ranks: a plain struct's fields in order, as
// cereal's binary archive lays them out. Changing a stored struct changes the store's format.
//
// The archives are our own because cereal's go through a stream for each field, and believe any
// length that they read.

#include <boost/describe/enumerators.hpp>
#include <boost/mp11/list.hpp>
#include <boost/pfr/core.hpp>
#include <cereal/cereal.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <cstring>
#include <ranges>
#include <string>
#include <string_view>

#include "tracemill/core/error.h"

namespace tracemill {

class ByteWriter : public cereal::OutputArchive<ByteWriter, cereal::AllowEmptyClassElision> {
 public:
  ByteWriter() : OutputArchive(this) {}

  void copy(const void* data, std::size_t size) {
    if (size > bytes_.size() - used_) [[unlikely]] {
      grow(size);
    }
    if (size > 0) std::memcpy(bytes_.data() + used_, data, size);
    used_ += size;
  }

  std::string take() {
    bytes_.resize(used_);
    return std::move(bytes_);
  }

 private:
  void grow(std::size_t size) { bytes_.resize(2 * used_ + size + 128); }

  std::string bytes_;  // Sized ahead, since append() is a call for each field.
  std::size_t used_ = 0;
};

class ByteReader : public cereal::InputArchive<ByteReader, cereal::AllowEmptyClassElision> {
 public:
  explicit ByteReader(std::string_view bytes) : InputArchive(this), rest_(bytes) {}

  void copy(void* data, std::size_t size) {
    expect(size);
    if (size > 0) std::memcpy(data, rest_.data(), size);
    rest_.remove_prefix(size);
  }

  void expect(std::uint64_t size) const { require(size <= rest_.size(), "it ends too soon"); }

  static void require(bool condition, const char* fault) {
    if (!condition) [[unlikely]] {
      reject(fault);
    }
  }

 private:
  [[noreturn]] static void reject(const char* fault) { throw cereal::Exception(fault); }

  std::string_view rest_;
};

template <class Archive>
concept ByteArchive = std::same_as<Archive, ByteWriter> || std::same_as<Archive, ByteReader>;

template <ByteArchive Archive, class Number>
  requires std::is_arithmetic_v<Number>
inline void serialize(Archive& archive, Number& number) {
  archive.copy(&number, sizeof number);
}

template <ByteArchive Archive>
inline void serialize(Archive& archive, bool& flag) {
  constexpr bool is_reading = std::same_as<Archive, ByteReader>;
  std::uint8_t byte = is_reading ? 0 : flag;
  archive.copy(&byte, 1);
  if constexpr (is_reading) flag = byte != 0;
}

template <ByteArchive Archive, class Pointer>
inline void serialize(Archive& archive, cereal::BinaryData<Pointer>& block) {
  archive.copy(block.data, block.size);
}

template <ByteArchive Archive, class Value>
inline void serialize(Archive& archive, cereal::NameValuePair<Value>& named) {
  archive(named.value);
}

// Every element takes a byte at least, so a damaged length is caught before it is allocated.
template <ByteArchive Archive, class Size>
inline void serialize(Archive& archive, cereal::SizeTag<Size>& length) {
  archive(length.size);
  if constexpr (std::same_as<Archive, ByteReader>) archive.expect(length.size);
}

template <ByteArchive Archive, class Record>
  requires(std::is_aggregate_v<Record> && !std::ranges::range<Record>)
inline void serialize(Archive& archive, Record& record) {
  boost::pfr::for_each_field(record, [&](auto& field) { archive(field); });
}

// cereal calls this after reading a value. Enumerations index tables, so none may be out of range.
template <class Enum>
  requires boost::describe::has_describe_enumerators<Enum>::value
inline void epilogue(ByteReader& /*archive*/, const Enum& value) {
  constexpr auto count = boost::mp11::mp_size<boost::describe::describe_enumerators<Enum>>::value;
  ByteReader::require(static_cast<std::size_t>(value) < count, "it holds an unknown status");
}

}  // namespace tracemill

CEREAL_SETUP_ARCHIVE_TRAITS(tracemill::ByteReader, tracemill::ByteWriter)

namespace tracemill {

template <class Record>
std::string encode(const Record& record) {
  ByteWriter archive;
  archive(record);
  return archive.take();
}

// Ignores what follows the record, so a struct's first field can be read alone.
template <class Record>
Record decode(std::string_view bytes) {
  Record record{};
  try {
    ByteReader archive(bytes);
    archive(record);
  } catch (const cereal::Exception& error) {
    throw failure("a record of {} bytes is damaged: {}", bytes.size(), error.what());
  }
  return record;
}

}  // namespace tracemill
