#include "tracemill/stages/stages.h"

namespace tracemill {

Task<Screening> screen_query(Inquiry& inquiry) {
  const Call& call = *inquiry.recipe().screener;
  const Query& query = inquiry.query();
  Request request = inquiry.request(Stage::screen, call,
                                    inquiry.prompt(Prompt::screen)
                                        .render({{"question", as_material(query.question)},
                                                 {"reference", as_material(query.reference)}}));
  Screening screening{.status = QueryStatus::unscreened};
  const JudgeForm form = screen_form(screening.status);
  screening.call = co_await inquiry.fill_in(form, call, request);
  co_return screening;
}

}  // namespace tracemill
