#include "tracemill/store/store.h"

#include <rocksdb/db.h>
#include <rocksdb/version.h>
#include <sys/resource.h>

#include <csignal>
#include <random>

#include "support/errors.h"
#include "support/hex.h"
#include "support/scratch.h"
#include "tracemill/core/codec.h"
#include "tracemill/core/files.h"

namespace tracemill {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

constexpr Digest method{1, 2};
const auto is_damaged = fails_with(ExitStatus::failure, "is damaged");

// One query a letter.
std::vector<Query> corpus(std::string_view letters) {
  std::vector<Query> queries;
  for (const char letter : letters) {
    queries.push_back({.id = {letter}, .question = {letter, '?'}, .reference = {letter, '.'}});
  }
  return queries;
}

std::string noise(std::size_t size) {
  std::minstd_rand random(size);
  std::string text(size, ' ');
  for (char& c : text) c = static_cast<char>('a' + random() % 26);
  return text;
}

void save_result(Store& store, Position position, const Query& query) {
  const Entry entry = entry_of(query);
  const StoredReply reply{entry.question, {{0, 7}, {.content = query.id + noise(3000)}}};
  const StoredOutcome outcome{position, {stamp_of(entry, method), {Trace{.tokens = 5}}}};
  store.put_results({&reply, 1}, {&outcome, 1});
}

// The ids in order, each with a '+' if it has a current outcome.
std::string summary(const Store& store, const Digest& under = method) {
  std::string text;
  store.scan(0, store.extent().rows, under, [&](Row& row) {
    text += row.entry.id + (row.outcome ? "+" : "");
    return true;
  });
  return text;
}

class StoreTest : public testing::Test {
 protected:
  // Leaves everything in the log, as a crash would.
  void SetUp() override {
    Store store = Store::open_to_write(folder);
    store.put_manifest({.recipe = "seed: 1", .method = method});
    store.put_rows(0, rows, true);
    for (Position position = 0; position < 3; ++position) {
      save_result(store, position, rows[position]);
    }
  }

  fs::path largest(std::string_view extension) const {
    fs::path found;
    for (const fs::path& file : fs::directory_iterator(folder)) {
      if (file.extension() != extension) continue;
      if (found.empty() || fs::file_size(file) > fs::file_size(found)) found = file;
    }
    return found;
  }

  static std::string spoil(const fs::path& file) {
    std::string bytes = read_file(file, "test file");
    bytes[bytes.size() / 2] ^= 1;
    replace_file(file, bytes);
    return bytes;
  }

  Scratch scratch;
  const fs::path folder = scratch.path() / "db";
  const std::vector<Query> rows = corpus("abcd");
};

TEST_F(StoreTest, KeepsAllThroughReopening) {
  for (int round = 0; round < 2; ++round) {
    {
      const Store store = Store::open_to_read(folder);
      EXPECT_EQ(store.manifest()->recipe, "seed: 1");
      EXPECT_TRUE(store.extent().is_whole);
      EXPECT_EQ(summary(store), "a+b+c+d");
      EXPECT_EQ(store.text(3).reference, "d.");
      EXPECT_EQ(store.reply(digest_of("b?"), {0, 7}).content, "b" + noise(3000));
      EXPECT_TRUE(store.replies(digest_of("d?")).empty());
      EXPECT_THAT([&] { store.reply(digest_of("d?"), {}); }, is_damaged);
    }
    Store::open_to_write(folder);  // Moves the log into tables.
  }
}

TEST_F(StoreTest, FindsAllOfAQuestionsRepliesAndNoOthers) {
  constexpr Digest top{UINT64_MAX, UINT64_MAX};
  Store store = Store::open_to_write(folder);
  const std::vector<StoredReply> replies{{{5, 5}, {top}}, {{5, 5}, {}}, {{5, 6}, {}}, {top, {top}}};
  store.put_results(replies, {});
  const auto has_key = [](Digest key) { return testing::Field(&KeyedReply::key, key); };
  EXPECT_THAT(store.replies({5, 5}), ElementsAre(has_key({}), has_key(top)));
  EXPECT_THAT(store.replies(top), ElementsAre(has_key(top)));
}

TEST_F(StoreTest, AReorderedCorpusKeepsItsRepliesAndBorrowsNoOutcome) {
  Store store = Store::open_to_write(folder);
  store.put_rows(0, corpus("cbaed"), true);
  EXPECT_EQ(summary(store), "cb+aed");
  EXPECT_EQ(store.text(0).question, "c?");
  EXPECT_EQ(store.replies(digest_of("c?")).at(0).reply.content, "c" + noise(3000));
}

TEST_F(StoreTest, AnOutcomeGoesStaleWithItsReferenceItsStatusOrTheMethod) {
  Store store = Store::open_to_write(folder);
  EXPECT_EQ(summary(store, {9, 9}), "abcd");
  std::vector<Query> changed = rows;
  changed[0].reference = "better";
  changed[1].status = QueryStatus::contaminated;
  changed[2].id = "renamed";
  store.put_rows(0, changed, true);
  EXPECT_EQ(summary(store), "abrenamed+d");
  EXPECT_EQ(store.extent().longest_id, 7);
}

TEST_F(StoreTest, ARunThatStopsEarlyHidesNothingUnlessTheCorpusChanged) {
  Store store = Store::open_to_write(folder);
  store.put_rows(0, corpus("a"), false);
  EXPECT_EQ(summary(store), "a+b+c+d");
  store.put_rows(1, corpus("x"), false);
  EXPECT_EQ(summary(store), "a+x");
  EXPECT_FALSE(store.extent().is_whole);
}

TEST_F(StoreTest, AShorterRunLosesNothingOfALongerOne) {
  Store store = Store::open_to_write(folder);
  store.put_rows(0, corpus("a"), true);
  EXPECT_EQ(summary(store), "a+");
  store.put_rows(0, rows, true);
  EXPECT_EQ(summary(store), "a+b+c+d");
}

TEST_F(StoreTest, ATornLogCostsOnlyItsLastWrite) {
  fs::resize_file(largest(".log"), fs::file_size(largest(".log")) - 100);
  EXPECT_EQ(summary(Store::open_to_read(folder)), "a+b+cd");
  const Store store = Store::open_to_write(folder);
  EXPECT_EQ(summary(store), "a+b+cd");
  EXPECT_TRUE(store.replies(digest_of("c?")).empty());
}

TEST_F(StoreTest, ALogWhoseLastPagesNeverReachedTheDiskCostsOnlyThose) {
  const fs::path log = largest(".log");
  const std::uintmax_t size = fs::file_size(log);
  fs::resize_file(log, (size - 1000) / 512 * 512);
  fs::resize_file(log, size);
  EXPECT_EQ(summary(Store::open_to_read(folder)), "a+b+cd");
  {
    Store store = Store::open_to_write(folder);
    save_result(store, 3, rows[3]);
  }
  EXPECT_EQ(summary(Store::open_to_write(folder)), "a+b+cd+");
}

TEST_F(StoreTest, AFullDiskIsAnErrorThatLosesNothing) {
  {
    Store store = Store::open_to_write(folder);
    rlimit usual{};
    ::getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit full{1000, usual.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &full);
    const auto save = [&] { save_result(store, 3, rows[3]); };
    const auto is_full = fails_with(ExitStatus::failure, "too large");
    const bool is_explained = testing::Value(save, is_full) && testing::Value(save, is_full);
    ::setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_TRUE(is_explained);
    EXPECT_THAT([&] { store.sync(); }, is_full);
    EXPECT_THAT([&] { store.checkpoint(scratch.path() / "copy"); }, is_full);
  }
  EXPECT_EQ(summary(Store::open_to_write(folder)), "a+b+c+d");
}

TEST_F(StoreTest, DamageWithinTheLogIsReportedAndLeftAlone) {
  const fs::path log = largest(".log");
  const std::string bytes = spoil(log);
  EXPECT_THAT([&] { Store::open_to_read(folder); }, is_damaged);
  EXPECT_THAT([&] { Store::open_to_write(folder); }, is_damaged);
  EXPECT_EQ(read_file(log, "log"), bytes);
}

TEST_F(StoreTest, DamageAnywhereBeforeABlankEndIsReportedAndLeftAlone) {
  const fs::path log = largest(".log");
  const std::string sound = read_file(log, "log");
  for (std::size_t at = 0; at < sound.size() - 100; at += at < 600 ? 5 : 499) {
    std::string bytes = sound + std::string(2000, '\0');
    bytes[at] ^= 0x40;
    std::ofstream(log, std::ios::binary) << bytes;
    ASSERT_THAT([&] { Store::open_to_read(folder); }, is_damaged) << at;
    ASSERT_THAT([&] { Store::open_to_write(folder); }, is_damaged) << at;
    ASSERT_EQ(read_file(log, "log"), bytes);
  }
}

TEST_F(StoreTest, DamageThatLooksLikeTheEndOfTheLogIsReported) {
  const fs::path log = largest(".log");
  const std::string sound = read_file(log, "log");
  const std::string blank_start = std::string(512, '\0') + sound.substr(512);
  const std::string overlong_record = std::string(sound).replace(5, 1, "\x70");
  for (const std::string& bytes : {blank_start, overlong_record}) {
    replace_file(log, bytes);
    EXPECT_THAT([&] { Store::open_to_read(folder); }, is_damaged);
  }
  replace_file(log, sound.substr(0, sound.size() - 1000) + std::string(1000, '\0'));
  replace_file(folder / "000999.log", sound);
  EXPECT_THAT([&] { Store::open_to_read(folder); }, is_damaged);
}

TEST_F(StoreTest, ALongLogMayBeTornOrBlankInAnyOfItsBlocks) {
  {
    Store store = Store::open_to_write(folder);
    for (int write = 0; write < 24; ++write) save_result(store, 3, rows[3]);
  }
  const fs::path log = largest(".log");
  const std::string sound = read_file(log, "log");
  for (std::size_t kept = 4096; kept < sound.size(); kept += 2560) {
    for (const std::size_t blank : {std::size_t{0}, sound.size() - kept}) {
      std::ofstream(log, std::ios::binary) << sound.substr(0, kept) + std::string(blank, '\0');
      ASSERT_EQ(summary(Store::open_to_read(folder)), "a+b+c+d+") << kept << '+' << blank;
    }
  }
}

TEST_F(StoreTest, ALogWithAHoleOpensOnceItIsCutWhereTheMessageSays) {
  {
    Store store = Store::open_to_write(folder);
    for (int write = 0; write < 24; ++write) save_result(store, 3, rows[3]);
  }
  const fs::path log = largest(".log");
  const std::string sound = read_file(log, "log");
  for (std::size_t hole = 4096; hole < sound.size() - 8192; hole += 4096) {
    replace_file(log, std::string(sound).replace(hole, 512, 512, '\0'));
    std::string message;
    try {
      Store::open_to_read(folder);
    } catch (const Error& error) {
      message = error.what();
    }
    const std::string_view advice = "truncate -s ";
    ASSERT_THAT(message, testing::HasSubstr(advice)) << hole;
    fs::resize_file(log, std::stoul(message.substr(message.find(advice) + advice.size())));
    ASSERT_EQ(summary(Store::open_to_read(folder)), "a+b+c+d+") << hole;
  }
}

TEST_F(StoreTest, ADamagedReplyIsNeverReturned) {
  Store::open_to_write(folder);
  spoil(largest(".blob"));
  const auto read_all = [&] {
    const Store store = Store::open_to_read(folder);
    for (const Query& query : rows) store.replies(digest_of(query.question));
  };
  EXPECT_THAT(read_all, is_damaged);
}

TEST_F(StoreTest, APurgedIndexDoesNotMakeItStartAfresh) {
  Store::open_to_write(folder);
  fs::rename(folder / "CURRENT", scratch.path() / "CURRENT");
  fs::remove(largest(".log"));
  EXPECT_THAT([&] { Store::open_to_write(folder); }, is_damaged);
  fs::rename(scratch.path() / "CURRENT", folder / "CURRENT");
  EXPECT_EQ(summary(Store::open_to_read(folder)), "a+b+c+d");
}

TEST_F(StoreTest, AWriterThatIsToldToStopWritesNothing) {
  Store store = Store::open_to_write(folder, [] { throw failure("lost"); });
  EXPECT_THAT([&] { save_result(store, 3, rows[3]); }, fails_with(ExitStatus::failure, "lost"));
  EXPECT_EQ(summary(store), "a+b+c+d");
}

TEST(StoreFormat, ANewerOneIsRefused) {
  const Scratch scratch;
  {
    rocksdb::Options options;
    options.create_if_missing = true;
#if ROCKSDB_MAJOR >= 10
    std::unique_ptr<rocksdb::DB> opened;
#else
    rocksdb::DB* opened = nullptr;
#endif
    ASSERT_TRUE(rocksdb::DB::Open(options, scratch.path(), &opened).ok());
    const std::unique_ptr<rocksdb::DB> newer(std::exchange(opened, nullptr));
    ASSERT_TRUE(newer->Put({}, "format_version", "99").ok());
  }
  const auto is_refused = fails_with(ExitStatus::bad_input, "has format 99", "use a newer");
  EXPECT_THAT([&] { Store::open_to_write(scratch.path()); }, is_refused);
  EXPECT_THAT([&] { Store::open_to_read(scratch.path()); }, is_refused);
}

// A change to these bytes needs a new format_version.
TEST(StoreFormat, RecordsHaveFixedBytes) {
  const std::string digest = "01000000000000000200000000000000";
  const std::string one = "0100000000000000";
  const std::string one_and_a_half = "000000000000f83f";
  EXPECT_EQ(hex(encode(Reply{Finish::length, "r", "c", 1.5, {1, 2, 3}})),
            "01" + one + "72" + one + "63" + one_and_a_half + "010000000200000003000000");
  EXPECT_EQ(hex(encode(Entry{"i", 1, QueryStatus::duplicate, method, method, {{"k", "v"}}})),
            one + "69" + one + "03" + digest + digest + one + one + "6b" + one + "76" + "01");
  EXPECT_EQ(hex(encode(Lineage{2, "o", "r", "p", "s", 1, 3})),
            "02" + one + "6f" + one + "72" + one + "70" + one + "73" + one + "03000000");
  EXPECT_EQ(hex(encode(Candidate{2, "o", QueryStatus::similar, "r", "q", "a"})),
            "02" + one + "6f" + "0d" + one + "72" + one + "71" + one + "61");
  EXPECT_EQ(hex(encode(QueryText{"q", "r", {{method, {9}, "c"}}})),
            one + "71" + one + "72" + one + digest + one + "09000000" + one + "63");
  EXPECT_EQ(hex(encode(Extent{1, true, 2})), one + "01" + "02000000");
  EXPECT_EQ(hex(encode(Manifest{"r", {{"k", "v"}}, method, true})),
            one + "72" + one + one + "6b" + one + "76" + digest + "01");

  Trace trace{TraceStatus::looped, method, 3, 4, true, false};
  trace.scored[Stage::steps] = ScoreStatus::failed;
  trace.reward = 1.5;
  trace.ratings = {5};
  trace.judgement = {{{9, Verdict::wrong, true, false}}, Agreement::partial, true};
  EXPECT_EQ(hex(encode(Outcome{method, {trace}, {ScoreStatus::ok, QueryStatus::off_topic}})),
            digest + one + "02" + digest + "03000000040000000100" + "000000050000" +
                one_and_a_half + one + "05" + one + "09000000030100" + "0101" + "0109" +
                std::string(16, '0'));
}

}  // namespace
}  // namespace tracemill
