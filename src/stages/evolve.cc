#include "tracemill/stages/stages.h"
#include "tracemill/stages/workshop.h"

namespace tracemill {
namespace {

// A question and then its descendants, depth first.
using Branch = std::vector<Candidate>;

class Family {
 public:
  Family(const Workshop& workshop, const EvolveSpec& spec) : workshop_(workshop), spec_(spec) {}

  // Appends the descendants of the last of `line`, or of the corpus row if it is empty.
  Task<> descend(Branch& found, std::vector<Candidate> line, Digest lot) const {
    std::vector<Branch> branches(spec_.children);
    TaskGroup siblings;
    for (std::uint32_t child = 0; child < spec_.children; ++child) {
      const Digest own_lot = combine(lot, Digest{.low = child});
      co_await siblings.start(grow(branches[child], line, own_lot));
    }
    co_await siblings.join();
    for (Branch& branch : branches) std::ranges::move(branch, std::back_inserter(found));
  }

 private:
  Task<> grow(Branch& branch, std::vector<Candidate> line, Digest lot) const {
    Workshop workshop = workshop_;
    branch.push_back(co_await workshop.derive(line, lot));
    if (branch[0].status != QueryStatus::ok || branch[0].round == spec_.rounds) co_return;
    line.push_back(branch[0]);
    co_await descend(branch, std::move(line), lot);
  }

  const Workshop& workshop_;
  const EvolveSpec& spec_;
};

}  // namespace

Task<> evolve(Inquiry& inquiry, std::vector<Candidate>& candidates) {
  const Workshop workshop = co_await Workshop::open(inquiry);
  const Family family(workshop, *inquiry.recipe().evolve);
  const Digest lot =
      combine(digest_of(inquiry.query().question), Digest{.high = inquiry.recipe().seed});
  Task<> descent = family.descend(candidates, {}, lot);
  co_await std::move(descent);
}

}  // namespace tracemill
