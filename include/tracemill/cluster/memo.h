#pragma once

#include <functional>
#include <map>

#include "tracemill/core/error.h"
#include "tracemill/core/model.h"

namespace tracemill {

// One query's replies, from earlier runs and from this one. Through it no request is paid for
// twice, and equal requests get equal replies.
class Memo {
 public:
  struct Listener {
    std::function<void(const KeyedReply&)> on_bought;

    // Called at once for an error that dooms the run. The query itself unwinds as Stopped, which
    // takes until its other requests have ended.
    std::function<void(const Error&)> on_doomed;
  };

  Memo(std::vector<KeyedReply> stored, Listener listener);

  // `model`, asked only for what is not known. Counts the stored replies that it uses in `reused`.
  Model& in_front_of(Model& model, std::uint64_t& reused);

  // The cause of the last request whose retries ran out, or empty.
  const std::string& failure() const { return failure_; }

 private:
  class Front final : public Model {
   public:
    Front(Memo& memo, Model& model, std::uint64_t& reused)
        : memo_(memo), model_(model), reused_(reused) {}

    Task<Reply> ask(const Request& request) override;
    Digest identity() const override { return model_.identity(); }

   private:
    Memo& memo_;
    Model& model_;
    std::uint64_t& reused_;
  };

  Listener listener_;
  std::map<Digest, std::optional<Reply>> replies_;  // Empty while the request is under way.
  Signal settled_;
  std::string failure_;
  std::vector<std::unique_ptr<Front>> fronts_;
};

}  // namespace tracemill
