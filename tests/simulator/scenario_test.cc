#include "simulator/scenario.h"

#include "support/errors.h"

namespace tracemill::sim {
namespace {

TEST(Scenario, APoolsFaultsOverrideTheScenariosByKind) {
  const Scenario scenario =
      parse_scenario(R"({"faults": {"cut": 0.5, "429": 0.25}, "pools": [{"faults": {"cut": 0}}]})");
  EXPECT_EQ(scenario.pools.at(0).faults, (Faults{{"429", 0.25}, {"cut", 0}}));
}

TEST(Scenario, AMistakeIsNamedWithItsPlace) {
  EXPECT_THAT([] { parse_scenario(R"({"pools": [{"slot": 4}]})"); },
              fails_with(ExitStatus::bad_input, "scenario.pools[0]: 'slot'", "slots"));
  EXPECT_THAT([] { parse_scenario(R"({"traces": {"spread": "wide"}})"); },
              fails_with(ExitStatus::bad_input, "scenario.traces.spread: cannot be \"wide\""));
  EXPECT_THAT([] { parse_scenario(R"({"faults": {"404": 1}})"); },
              fails_with(ExitStatus::bad_input, "scenario.faults: '404'"));
}

}  // namespace
}  // namespace tracemill::sim
