#include "tracemill/core/codec.h"

#include "support/errors.h"
#include "support/hex.h"
#include "tracemill/core/outcome.h"

namespace tracemill {
namespace {

struct Nothing {
  bool operator==(const Nothing&) const = default;
};

struct Parcel {
  std::map<std::string, std::optional<double>> prices;
  std::vector<std::variant<Nothing, int, std::string>> items;
  std::vector<bool> flags;

  bool operator==(const Parcel&) const = default;
};

const Parcel parcel{
    {{"", 1.5}, {"药", {}}}, {Nothing{}, -7, std::string("a\0b", 3)}, {true, false}};
const auto is_damaged = fails_with(ExitStatus::failure, "damaged");

TEST(Codec, KeepsContainersVariantsAndOptionals) {
  EXPECT_EQ(decode<Parcel>(encode(parcel)), parcel);
  const std::string large(100'000, 'x');
  EXPECT_EQ(decode<std::string>(encode(large)), large);
}

TEST(Codec, RefusesARecordThatIsCutAnywhere) {
  const std::string bytes = encode(parcel);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THAT([&] { decode<Parcel>(bytes.substr(0, size)); }, is_damaged) << size;
  }
}

TEST(Codec, RefusesADamagedLengthBeforeAllocatingIt) {
  const std::string terabyte = encode(std::uint64_t{1} << 40) + "abc";
  EXPECT_THAT([&] { decode<std::string>(terabyte); }, is_damaged);
  EXPECT_THAT([&] { decode<std::vector<Trace>>(terabyte); }, is_damaged);
}

TEST(Codec, RefusesAnUnknownEnumeratorOrAlternative) {
  using Either = std::variant<int, double>;
  EXPECT_EQ(decode<Verdict>("\3"), Verdict::wrong);
  EXPECT_THAT([] { decode<Verdict>("\4"); }, is_damaged);
  EXPECT_THAT([] { decode<ByStage<ScoreStatus>>("\1\1\1\77\1\1\1\1"); }, is_damaged);
  for (const int index : {-1, 2}) {
    EXPECT_THAT([&] { decode<Either>(encode(index) + "12345678"); }, is_damaged);
  }
}

const Request request{.stage = Stage::steps,
                      .messages = {{"user", "头痛?"}},
                      .sampling = {0.6, 0.95, 100, R"({"top_k":20})"},
                      .seed = 7,
                      .schema = "{}"};

// If this changes, every reply in every store is bought again.
TEST(RequestKey, IsTheSameOnEveryBuild) {
  EXPECT_EQ(hex(digest_of("")), "99aa06d3014798d86001c324468d497f");  // xxHash's own test vector.
  EXPECT_EQ(hex(request_key({1, 2}, request)), "49fe9f48b587338211564450887b3ba3");
}

TEST(RequestKey, ChangesWithAllThatCanChangeTheReply) {
  std::vector<Request> changed(10, request);
  changed[0].stage = Stage::quorum;
  changed[1].messages[0].role = "system";
  changed[2].messages[0].content += ' ';
  changed[3].messages.emplace_back();
  changed[4].sampling.temperature = 0.61;
  changed[5].sampling.top_p.reset();
  changed[6].sampling.max_tokens = 101;
  changed[7].sampling.extra_body.clear();
  changed[8].seed = 8;
  changed[9].schema.clear();
  for (const Request& other : changed) EXPECT_NE(request_key({}, other), request_key({}, request));
  EXPECT_NE(request_key({0, 1}, request), request_key({}, request));
  EXPECT_NE(digest_of({"ab", "c"}), digest_of({"a", "bc"}));
}

TEST(RequestKey, IgnoresScheduling) {
  Request later = request;
  later.order = later.prefix = later.turn = 5;
  EXPECT_EQ(request_key({}, later), request_key({}, request));
}

}  // namespace
}  // namespace tracemill
