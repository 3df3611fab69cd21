#pragma once

#include <functional>
#include <span>
#include <type_traits>

#include "hdf5_file.h"
#include "tracemill/core/enum_names.h"

namespace tracemill::hdf5 {

// The names of an enumeration, and then one for the rows that have none of its values.
template <class Enum>
std::vector<std::string> names_and(std::string_view other) {
  std::vector<std::string> names(names_of<Enum>.begin(), names_of<Enum>.end());
  if (!other.empty()) names.emplace_back(other);
  return names;
}

template <class Cell>
Type type_of() {
  if constexpr (std::is_same_v<Cell, bool>) {
    return {Type::Kind::enumeration, 1, {"FALSE", "TRUE"}};
  } else if constexpr (std::is_enum_v<Cell>) {
    static_assert(sizeof(Cell) == 1);
    return {Type::Kind::enumeration, 1, names_and<Cell>("")};
  } else if constexpr (std::is_same_v<Cell, double>) {
    return {Type::Kind::real, sizeof(Cell)};
  } else {
    return {std::is_signed_v<Cell> ? Type::Kind::integer : Type::Kind::natural, sizeof(Cell)};
  }
}

// A group of columns of one length. Each is declared with the function, or the member of Source,
// that gives its cell.
template <class Source>
class Table {
 public:
  Table(File& file, std::string group) : file_(file), group_(std::move(group)) {}

  template <class Get>
  void column(const std::string& name, std::string_view description, Get get) {
    using Cell = std::remove_cvref_t<std::invoke_result_t<Get, const Source&>>;
    declare(name, description, type_of<Cell>(),
            [get](Column& column, const Source& row) { column.add(std::invoke(get, row)); });
  }

  // `get` gives an index into `names`.
  template <class Get>
  void choice(const std::string& name, std::string_view description, std::vector<std::string> names,
              Get get) {
    declare(name, description, {Type::Kind::enumeration, 1, std::move(names)},
            [get](Column& column, const Source& row) {
              column.add(static_cast<std::int8_t>(get(row)));
            });
  }

  template <class Get>
  void text(const std::string& name, std::string_view description, std::size_t bytes,
            const Get& get) {
    declare(name, description, {Type::Kind::text, bytes},
            [get](Column& column, const Source& row) { column.add_text(get(row)); });
  }

  void add(std::span<const Source> rows) {
    for (const auto& fill : fillers_) fill(rows);
    size_ += std::ssize(rows);
  }

  std::int64_t size() const { return size_; }

 private:
  template <class Put>
  void declare(const std::string& name, std::string_view description, const Type& type,
               const Put& put) {
    Column& column = file_.add_column(group_ + '/' + name, description, type);
    fillers_.emplace_back([&column, put](std::span<const Source> rows) {
      for (const Source& row : rows) put(column, row);
    });
  }

  File& file_;
  std::string group_;
  std::vector<std::function<void(std::span<const Source>)>> fillers_;
  std::int64_t size_ = 0;
};

}  // namespace tracemill::hdf5
