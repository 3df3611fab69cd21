#include "tracemill/report/replay.h"

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <list>

#include "tracemill/models/served_model.h"
#include "tracemill/reduce/reduce.h"
#include "tracemill/reduce/selection.h"

namespace tracemill {
namespace {

struct Archive {
  std::map<Digest, std::optional<Reply>> replies;
  std::vector<Exchange> calls;
};

class ArchivedModel final : public Model {
 public:
  ArchivedModel(std::string name, Digest identity, Archive& archive)
      : name_(std::move(name)), identity_(identity), archive_(archive) {}

  Task<Reply> ask(const Request& request) override {
    const Digest key = request_key(identity_, request);
    const std::optional<Reply>& reply = archive_.replies[key];
    if (std::ranges::count(archive_.calls, key, &Exchange::key) == 0) {
      archive_.calls.push_back({name_, request, key, reply});
    }
    Reply answer = reply.value_or(Reply{.finish = Finish::failed});
    co_return answer;
  }

  Digest identity() const override { return identity_; }

 private:
  std::string name_;
  Digest identity_;
  Archive& archive_;
};

// The manifest says only that some model was simulated. Its digest of the method tells which.
std::map<std::string, Digest> identities_in(const Manifest& manifest, const Recipe& recipe) {
  constexpr std::size_t most_real_models = 10;
  const auto identities_with = [&](std::uint32_t real_models) {
    std::map<std::string, Digest> identities;
    for (const ModelSpec& model : recipe.models) {
      identities[model.name] = identity_of(model, manifest.simulated && real_models % 2 == 0);
      real_models /= 2;
    }
    return identities;
  };
  const std::uint32_t mixes = 1U << std::min(recipe.models.size(), most_real_models);
  for (std::uint32_t mix = 0; manifest.simulated && mix < mixes; ++mix) {
    auto identities = identities_with(mix);
    if (method_digest(recipe, manifest.prompts, identities) == manifest.method) return identities;
  }
  return identities_with(0);
}

Query query_of(QueryText text, Archive& archive) {
  Query query{.question = std::move(text.question), .reference = std::move(text.reference)};
  for (auto& [key, step_ends, context] : text.responses) {
    const Reply reply = archive.replies[key].value_or(Reply());
    query.responses.push_back(
        {reply.reasoning, reply.content, std::move(step_ends), std::move(context)});
  }
  return query;
}

Task<> run_for_its_calls(const Method& method, const Models& models, const Query& query) {
  co_await run_query(method, models, query, 0);
}

}  // namespace

Replay::Replay(const Store& store, const Recipe& recipe)
    : store_(store),
      manifest_(manifest_of(store)),
      method_(recipe, manifest_.prompts),
      identities_(identities_in(manifest_, stored_recipe(store, {}))) {}

std::vector<Exchange> Replay::calls_of(const Row& row, const Digest& withheld) const {
  Archive archive;
  for (auto& [key, reply] : store_.replies(row.entry.question)) {
    if (key != withheld) archive.replies[key] = std::move(reply);
  }
  std::list<ArchivedModel> archived;
  Models models;
  for (const auto& [name, identity] : identities_) {
    models[name] = &archived.emplace_back(name, identity, archive);
  }
  Query query = query_of(store_.text(row.position), archive);
  query.lineage = row.entry.lineage;
  Loop loop;
  run_until_done(loop, run_for_its_calls(method_, models, query));
  return std::move(archive.calls);
}

void add_spending(std::span<const Exchange> calls, double times, SpendingByModel& spending) {
  for (const Exchange& call : calls) {
    if (!call.reply) continue;
    Spending& total = spending[call.model];
    total.calls += times;
    total.prompt_tokens += times * call.reply->usage.prompt_tokens;
    total.cached_tokens += times * call.reply->usage.cached_tokens;
    total.output_tokens += times * call.reply->usage.output_tokens;
  }
}

}  // namespace tracemill
