#include "tracemill/cluster/allotment.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

namespace tracemill {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;

std::vector<std::string> nodes(int count) {
  std::vector<std::string> names(count);
  for (int i = 0; i < count; ++i) names[i] = fmt::format("gpu{}", i);
  return names;
}

std::vector<std::string> local_urls(const Allotment& allotment) {
  std::vector<std::string> urls;
  for (const Endpoint& endpoint : allotment.endpoints) {
    if (endpoint.local) urls.push_back(endpoint.url);
  }
  return urls;
}

TEST(Allotment, EachRankPrefersItsOwnNodeAndSharesTheRest) {
  const std::vector<std::string> hosts{"gpu1", "gpu1", "gpu10"};
  const auto allotments = allot({.endpoints = {"http://{host}:8000"}}, hosts, 3);
  EXPECT_THAT(local_urls(allotments[1]), ElementsAre("http://gpu1:8000"));
  EXPECT_THAT(local_urls(allotments[2]), ElementsAre("http://gpu10:8000"));
  EXPECT_THAT(allotments[0].endpoints,
              ElementsAre(Field(&Endpoint::sharers, 3), Field(&Endpoint::sharers, 3)));
}

TEST(Allotment, ANodeIsKnownByItsShortName) {
  const std::vector<std::string> hosts{"gpu1.site.edu"};
  const auto allotments = allot({.endpoints = {"http://GPU1:80", "http://gpu:80"}}, hosts, 1);
  EXPECT_THAT(local_urls(allotments[0]), ElementsAre("http://GPU1:80"));
}

TEST(Allotment, LoopbackIsAnotherServerOnEachNode) {
  const std::vector<std::string> hosts{"a", "a", "b"};
  const auto allotments = allot({.endpoints = {"http://localhost:8000"}}, hosts, 3);
  EXPECT_EQ(allotments[0].endpoints[0].sharers, 2);
  EXPECT_EQ(allotments[2].endpoints[0].sharers, 1);
}

TEST(Allotment, OnALargeJobEveryReplicaIsUsedAndNoRankWatchesThemAll) {
  for (const std::size_t working : {200, 7}) {
    std::map<std::string, int> users;
    for (const Allotment& one : allot({.endpoints = {"http://{host}"}}, nodes(200), working)) {
      EXPECT_LT(one.endpoints.size(), 50);
      EXPECT_THAT(one.endpoints, testing::Contains(Field(&Endpoint::spare, true)));
      for (const Endpoint& endpoint : one.endpoints) users[endpoint.url] += endpoint.spare ? 0 : 1;
    }
    EXPECT_EQ(users.size(), 200);
    EXPECT_THAT(users, Each(testing::Pair(testing::_, testing::Gt(0))));
  }
}

TEST(Allotment, SharesAddUpToTheJobsLimits) {
  const ModelSpec spec{.endpoints = {"http://a"}, .max_concurrency = 10, .requests_per_minute = 60};
  std::uint32_t concurrency = 0;
  for (const Allotment& one : allot(spec, nodes(4), 4)) {
    concurrency += *one.max_concurrency;
    EXPECT_EQ(one.requests_per_minute, 15);
  }
  EXPECT_EQ(concurrency, 10);
  EXPECT_EQ(working_ranks(std::array{spec}, 64), 10);
}

TEST(Allotment, OnlyAHostedModelMayGoThroughAProxy) {
  const ModelSpec spec{.endpoints = {"https://api.example.com", "https://{host}", "http://gpu9",
                                     "https://[::1]:8000"}};
  const auto allotments = allot(spec, nodes(1), 1);
  for (const Endpoint& endpoint : allotments[0].endpoints) {
    EXPECT_EQ(endpoint.may_use_proxy, endpoint.url == "https://api.example.com") << endpoint.url;
  }
}

}  // namespace
}  // namespace tracemill
