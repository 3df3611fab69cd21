#pragma once

#include <rocksdb/db.h>

#include <mutex>

#include "tracemill/store/store.h"

namespace tracemill {

enum class Table : std::uint8_t { meta, entries, texts, outcomes, replies, receipts };
BOOST_DESCRIBE_ENUM(Table, meta, entries, texts, outcomes, replies, receipts)

// An open RocksDB with our tables and options, whose failures are exceptions.
class Store::Database {
 public:
  // Read-only if `before_write` is empty.
  Database(std::filesystem::path folder, std::function<void()> before_write);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  rocksdb::DB& db() const { return *db_; }
  rocksdb::ColumnFamilyHandle* handle(Table table) const {
    return handles_[static_cast<std::size_t>(table)];
  }

  std::optional<std::string> get(Table table, std::string_view key) const;

  // For a record that another one refers to, so that its absence is damage.
  std::string get_existing(Table table, std::string_view key) const;

  void write(rocksdb::WriteBatch& batch);
  void sync();
  void flush();
  void check(const rocksdb::Status& status) const;
  const std::filesystem::path& folder() const { return folder_; }

  // Walks the keys in [begin, end).
  class Cursor {
   public:
    Cursor(const Database& database, Table table, std::string_view begin, std::string end);

    bool has_record() const;
    std::string_view key() const { return iterator_->key().ToStringView(); }
    std::string_view value() const { return iterator_->value().ToStringView(); }
    void next() { iterator_->Next(); }

    // The value at `wanted`, which must not be lower than the last one asked for.
    std::optional<std::string_view> advance_to(std::string_view wanted);

   private:
    const Database& database_;
    std::string end_;
    rocksdb::Slice bound_;
    std::unique_ptr<rocksdb::Iterator> iterator_;
  };

 private:
  void use_log(const std::function<rocksdb::Status()>& action);

  std::filesystem::path folder_;
  std::function<void()> before_write_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> handles_;
  std::mutex log_mutex_;
  rocksdb::Status log_status_;
};

}  // namespace tracemill
