"""Scenarios for the simulator. The costs are estimates for a 32B reasoner and a 72B judge."""

from collections.abc import Sequence

from rig import EXPERTS, Json

AT_ONCE = 1e6


def replicas(*speeds: float) -> list[Json]:
    return [{"speed": speed} for speed in speeds]


SMALL_MODEL: Json = {"slots": 128, "step_ms": 10, "sequence_ms": 0.08, "prefill_ms": 0.04}
POOLS: dict[str, Json] = {
    "reasoner": {"kind": "reasoner", "replicas": replicas(1, 1), "gpus": 2},
    "judge": {"replicas": replicas(1, 1), "gpus": 2, "sequence_ms": 0.3, "prefill_ms": 0.15},
    **dict.fromkeys(EXPERTS, SMALL_MODEL),
    "reward": {"kind": "reward", **SMALL_MODEL},
}


def cluster(
    speedup: float,
    traces: Json,
    models: Sequence[str] = tuple(POOLS),
    every: Json | None = None,
    **changes: Json,
) -> Json:
    """The usual pools, with keys changed in `every` one or in some: judge={"slots": 8}."""
    # A real server sends one token an event, but not `speedup` times as fast.
    shared = {"tokens_per_event": 32, **(every or {})}
    pools = [{"model": name, **POOLS[name], **shared, **changes.get(name, {})} for name in models]
    return {"speedup": speedup, "traces": traces, "pools": pools}


def instant(median_tokens: int) -> Json:
    """Every reply comes at once and in one piece, so that only the client's work takes time."""
    return cluster(AT_ONCE, {"median_tokens": median_tokens}, every={"tokens_per_event": 100_000})


# Traces as long as real ones, of which some loop, and a replica on older GPUs.
LIFELIKE = cluster(
    40,
    {"median_tokens": 1100, "loop_share": 0.01},
    reasoner={"replicas": replicas(1, 1, 0.5)},
)
