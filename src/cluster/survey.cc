#include "tracemill/cluster/survey.h"

#include <algorithm>

#include "tracemill/cluster/allotment.h"
#include "tracemill/models/greeting.h"

namespace tracemill {
namespace {

Task<> greet_into(Greeting& greeting, Http& http, const ModelSpec& spec, const Endpoint& endpoint,
                  const Credentials& credentials) {
  greeting = co_await greet(http, spec, endpoint, credentials);
  if (greeting.is_doubtful) co_await settle_doubt(http, spec, endpoint, credentials);
}

Task<> survey_model(Survey& survey, const ModelSpec& spec, std::span<const std::string> hosts,
                    Http& http) {
  const Credentials credentials = read_credentials(spec);
  const std::vector<Allotment> allotments = allot(spec, hosts, survey.ranks.size());
  const std::vector<Endpoint>& endpoints = allotments.front().endpoints;
  std::vector<Greeting> greetings(endpoints.size());
  TaskGroup calls;
  for (std::size_t i = 0; i < endpoints.size(); ++i) {
    co_await calls.start(greet_into(greetings[i], http, spec, endpoints[i], credentials));
  }
  co_await calls.join();

  // A server that is not up yet is taken to be real. Each reply is checked against this.
  const bool simulated = std::ranges::any_of(greetings, &Greeting::simulated);
  survey.simulated = survey.simulated || simulated;
  survey.identities[spec.name] = identity_of(spec, simulated);
  for (std::size_t rank = 0; rank < allotments.size(); ++rank) {
    survey.ranks[rank][spec.name] = {allotments[rank], credentials, simulated};
  }
  if (std::ranges::none_of(greetings, [](const Greeting& g) { return g.absence.empty(); })) {
    survey.notices.push_back(
        waiting_notice(spec, endpoints.front().url, greetings.front().absence));
  }
}

}  // namespace

Task<Survey> survey_models(const Recipe& recipe, std::span<const std::string> hosts, Http& http) {
  Survey survey;
  survey.ranks.resize(working_ranks(recipe.models, hosts.size()));
  TaskGroup models;
  for (const ModelSpec& spec : recipe.models) {
    co_await models.start(survey_model(survey, spec, hosts, http));
  }
  co_await models.join();
  co_return survey;
}

}  // namespace tracemill
