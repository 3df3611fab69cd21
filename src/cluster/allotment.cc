#include "tracemill/cluster/allotment.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <set>

namespace tracemill {
namespace {

// Enough to even out slow replicas, and few enough that each replica has few ranks polling it.
constexpr std::size_t replicas_a_rank = 16;

std::string_view host_in(std::string_view url) {
  url.remove_prefix(url.find("://") + 3);
  return url.substr(0, url.starts_with('[') ? url.find(']') + 1 : url.find_first_of(":/"));
}

bool is_loopback(std::string_view url) {
  const std::string_view host = host_in(url);
  return host == "localhost" || host == "[::1]" || host == "0.0.0.0" || host.starts_with("127.");
}

// A node is known by its short name or by its full one.
bool is_on(std::string_view url, std::string_view node) {
  const auto [shorter, longer] =
      std::minmax({host_in(url), node},
                  [](std::string_view a, std::string_view b) { return a.size() < b.size(); });
  return boost::istarts_with(longer, shorter) &&
         (longer.size() == shorter.size() || longer[shorter.size()] == '.');
}

std::vector<Endpoint> expand(const ModelSpec& spec, std::span<const std::string> hosts) {
  const std::set<std::string> nodes(hosts.begin(), hosts.end());
  std::vector<Endpoint> endpoints;
  std::set<std::string> seen;
  for (const std::string& pattern : spec.endpoints) {
    for (const std::string& node : nodes) {
      std::string url = boost::replace_all_copy(pattern, "{host}", node);
      if (!seen.insert(url).second) continue;
      const auto serves = [&](const std::string& other) { return is_on(url, other); };
      // A site's proxy is for hosted models. It would capture, and read, traffic to a GPU node.
      const bool is_outside =
          url.starts_with("https://") && !is_loopback(url) && std::ranges::none_of(nodes, serves);
      endpoints.push_back({.url = std::move(url), .may_use_proxy = is_outside});
    }
  }
  return endpoints;
}

// Its own node's replicas, then a window on the rest. The ranks' windows cover them all.
std::vector<Endpoint> choose(const std::vector<Endpoint>& all, const std::string& node,
                             std::size_t rank, std::size_t working) {
  const std::size_t first = rank * all.size() / working;
  const std::size_t window = std::max(replicas_a_rank, (all.size() + working - 1) / working);
  std::vector<Endpoint> chosen;
  for (std::size_t step = 0; step < all.size(); ++step) {
    Endpoint endpoint = all[(first + step) % all.size()];
    endpoint.local = is_loopback(endpoint.url) || is_on(endpoint.url, node);
    endpoint.spare = !endpoint.local && step >= window;
    if (!endpoint.spare || step < window + replicas_a_rank) chosen.push_back(std::move(endpoint));
  }
  return chosen;
}

void count_sharers(std::vector<Allotment>& allotments, std::span<const std::string> hosts) {
  // On each node, a loopback address is another server.
  const auto server = [&](const Endpoint& endpoint, std::size_t rank) {
    return std::pair(endpoint.url, is_loopback(endpoint.url) ? hosts[rank] : "");
  };
  std::map<std::pair<std::string, std::string>, std::int32_t> sharers;
  for (std::size_t rank = 0; rank < allotments.size(); ++rank) {
    for (const Endpoint& endpoint : allotments[rank].endpoints) {
      if (!endpoint.spare) ++sharers[server(endpoint, rank)];
    }
  }
  for (std::size_t rank = 0; rank < allotments.size(); ++rank) {
    for (Endpoint& endpoint : allotments[rank].endpoints) {
      endpoint.sharers = sharers.at(server(endpoint, rank));
    }
  }
}

}  // namespace

std::size_t working_ranks(std::span<const ModelSpec> models, std::size_t ranks) {
  for (const ModelSpec& spec : models) {
    ranks = std::min<std::size_t>(ranks, spec.max_concurrency.value_or(ranks));
  }
  return ranks;
}

std::vector<Allotment> allot(const ModelSpec& spec, std::span<const std::string> hosts,
                             std::size_t working) {
  const std::vector<Endpoint> all = expand(spec, hosts);
  const auto share_of = [&](std::optional<double> rate) {
    return rate ? std::optional(*rate / static_cast<double>(working)) : std::nullopt;
  };
  std::vector<Allotment> allotments(working);
  for (std::size_t rank = 0; rank < working; ++rank) {
    Allotment& allotment = allotments[rank];
    allotment.endpoints = choose(all, hosts[rank], rank, working);
    if (spec.max_concurrency) allotment.max_concurrency = (*spec.max_concurrency + rank) / working;
    allotment.requests_per_minute = share_of(spec.requests_per_minute);
    allotment.tokens_per_minute = share_of(spec.tokens_per_minute);
  }
  count_sharers(allotments, hosts);
  return allotments;
}

}  // namespace tracemill
