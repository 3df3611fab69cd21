#include "simulator/replica.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/serialize.hpp>

#include "simulator/reply_writer.h"
#include "tracemill/core/digest.h"

namespace tracemill::sim {
namespace {

// At a high speedup, writing every event as it falls due would take the whole core.
constexpr double least_stream_interval_s = 0.002;

}  // namespace

// A request that has a place in the batch.
struct Replica::Exchange : Job {
  Exchange(Peer& asker, const PoolSpec& pool, Request asked, Reply planned)
      : peer(asker),
        request(std::move(asked)),
        reply(std::move(planned)),
        writer(pool, request, reply) {
    prompt = request.prompt;
    prompt_tokens = request.prompt_tokens;
    output_tokens = writer.output_tokens();
  }

  Peer& peer;
  Request request;
  Reply reply;
  ReplyWriter writer;
  std::string_view fault;  // Strikes half-way through the reply.
};

Replica::Replica(const PoolSpec& pool, std::size_t index, double speedup, Author& author,
                 Books& books)
    : pool_(pool),
      index_(index),
      author_(author),
      books_(books),
      counts_(books.counts(pool)),
      batch_(pool, pool.replicas.at(index).speed * speedup, counts_.meter),
      luck_(digest_of(pool.model).low + index) {}

Replica::~Replica() = default;

void Replica::connected(Peer& peer) { peers_[&peer] = nullptr; }

void Replica::handle(Peer& peer, const HttpRequest& http, double now) {
  if (http.path.starts_with("/sim/")) return peer.respond(control(peer, http));
  if (http.post) books_.asked(pool_, index_, now);
  if (down_) {
    if (http.post) ++counts_.errors["down"];
    return peer.reset();
  }
  try {
    check_access(http, now);
    if (!http.post) return peer.respond(describe(http.path));
    accept(peer, http, now);
  } catch (const std::exception& error) {
    const auto* refusal = dynamic_cast<const Refusal*>(&error);
    const unsigned status = refusal != nullptr ? refusal->status : 400;
    if (http.post) ++counts_.errors[std::to_string(status)];
    peer.respond({status, error_body(status, error.what())});
  }
}

void Replica::disconnected(Peer& peer, double now) {
  const std::unique_ptr<Exchange> left = std::move(peers_.extract(&peer).mapped());
  if (!left) return;
  // The work done for it until now still counts.
  for (Job* job : batch_.advance(now)) {
    if (job != left.get()) finish(static_cast<Exchange&>(*job), now);
  }
  batch_.cancel(*left);
  books_.hung_up(pool_, left->request, left->reply);
}

std::optional<double> Replica::tick(double now) {
  for (Job* job : batch_.advance(now)) finish(static_cast<Exchange&>(*job), now);
  bool streaming = false;
  for (Job* job : batch_.running()) {
    auto& exchange = static_cast<Exchange&>(*job);
    if (!exchange.request.stream) continue;
    streaming = true;
    const std::string events = exchange.writer.events(exchange.produced);
    if (!events.empty()) exchange.peer.stream(events, Peer::Then::more);
  }
  if (!streaming) return batch_.next_change();
  const double next_event = *batch_.next_change(static_cast<double>(pool_.tokens_per_event));
  return std::min(*batch_.next_change(), std::max(next_event, now + least_stream_interval_s));
}

Response Replica::control(const Peer& asker, const HttpRequest& http) {
  if (http.path == "/sim/stats") return {200, json::serialize(books_.stats())};
  if (http.path == "/sim/ledger") return {200, json::serialize(books_.ledger())};
  if (!http.post || (http.path != "/sim/down" && http.path != "/sim/up")) {
    return {404, error_body(404, "Not Found")};
  }
  down_ = http.path == "/sim/down";
  for (auto& [peer, exchange] : peers_) {
    if (!down_ || peer == &asker) continue;
    peer->reset();
    if (!exchange) continue;
    batch_.cancel(*exchange);
    exchange.reset();
    ++counts_.errors["down"];
  }
  return {200, "{}"};
}

void Replica::check_access(const HttpRequest& http, double now) const {
  if (now < pool_.loading_s) throw Refusal(503, "Loading model");
  if (pool_.api_key.empty() || http.path == "/health" || http.path == "/metrics") return;
  if (http.authorization != "Bearer " + pool_.api_key) throw Refusal(401, "Unauthorized");
}

Response Replica::describe(std::string_view path) const {
  if (path == "/health") return {};
  if (path == "/v1/models") {
    const json::object model{{"id", pool_.model},
                             {"object", "model"},
                             {"owned_by", "tracemill-sim"},
                             {"max_model_len", pool_.context}};
    return {200, fmt::format(R"({{"object":"list","data":[{}]}})", json::serialize(model))};
  }
  if (path != "/metrics" || !pool_.metrics) throw Refusal(404, "Not Found");
  const auto gauge = [&](std::string_view name, std::size_t value) {
    return fmt::format("# TYPE {0} gauge\n{0}{{engine=\"0\",model_name=\"{1}\"}} {2}.0\n", name,
                       pool_.model, value);
  };
  return {200,
          gauge("vllm:num_requests_running", batch_.running().size()) +
              gauge("vllm:num_requests_waiting", batch_.waiting()),
          "text/plain; version=0.0.4"};
}

void Replica::accept(Peer& peer, const HttpRequest& http, double now) {
  Request request = parse_request(pool_, http.path, http.body);
  const std::size_t load = batch_.running().size() + batch_.waiting();
  if (pool_.queue_limit && load >= pool_.slots + *pool_.queue_limit) {
    throw Refusal(429, "The queue is full.");
  }
  const std::string_view fault = draw_fault();
  if (fault.starts_with('4') || fault.starts_with('5')) {
    throw Refusal(std::stoul(std::string(fault)), "A simulated fault.");
  }
  if (fault == "reset" || fault == "html" || fault == "hang") {
    ++counts_.errors[std::string(fault)];
    if (fault == "reset") peer.reset();
    if (fault == "html") peer.respond({200, "<html><h1>Proxy error</h1></html>\n", "text/html"});
    return;
  }
  const Rule* rule = author_.take_rule(pool_, request);
  if (rule != nullptr && rule->status) {
    ++counts_.errors["script"];
    Response response{*rule->status, json::serialize(rule->body)};
    if (rule->body.is_string()) response.body = std::string_view(rule->body.get_string());
    if (rule->body.is_null()) response.body = error_body(*rule->status, "A scripted error.");
    return peer.respond(response);
  }
  Reply reply = rule != nullptr ? Reply{rule->reasoning, rule->content, rule->finish}
                                : author_.reply(pool_, request);
  auto& exchange = peers_.at(&peer);
  exchange = std::make_unique<Exchange>(peer, pool_, std::move(request), std::move(reply));
  exchange->arrival = now;
  exchange->fault = fault;
  if (!fault.empty()) exchange->output_tokens /= 2;
  if (exchange->request.stream) peer.stream("", Peer::Then::more);
  batch_.submit(*exchange);
}

std::string_view Replica::draw_fault() {
  double draw = luck_.uniform();
  for (const auto& [name, chance] : pool_.faults) {
    draw -= chance;
    if (draw < 0) return name;
  }
  return {};
}

void Replica::finish(Exchange& exchange, double now) {
  Peer& peer = exchange.peer;
  const bool cut = exchange.fault == "cut";
  const bool failed = exchange.fault == "error_event";
  const std::string error = failed ? error_body(500, "A simulated fault.") : "";
  if (exchange.request.stream) {
    std::string events = exchange.writer.events(exchange.produced);
    if (failed) events += "data: " + error + "\n\ndata: [DONE]\n\n";
    if (!failed && !cut) events += exchange.writer.last_events(exchange.cached_tokens);
    // Half of the cut streams are whole as far as HTTP can tell, as through a proxy.
    peer.stream(events, cut && luck_.chance(0.5) ? Peer::Then::close : Peer::Then::end);
  } else {
    peer.respond(
        {.body = failed ? error : exchange.writer.body(exchange.cached_tokens), .cut = cut});
  }
  if (exchange.fault.empty()) {
    books_.answered(pool_, exchange.request, exchange.reply, now);
  } else {
    ++counts_.errors[std::string(exchange.fault)];
  }
  peers_.at(&peer).reset();
}

}  // namespace tracemill::sim
