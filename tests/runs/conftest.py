"""Whole runs of the built program against the simulator. TRACEMILL_BUILD names the build folder."""

import contextlib
import os

import pytest
from harness import Project, Simulator

# Containers run as root.
os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")


@pytest.fixture
def simulate(tmp_path_factory):
    """Starts a simulator from the keys of a scenario. It answers at once unless they say not."""
    with contextlib.ExitStack() as running:
        yield lambda **scenario: running.enter_context(
            Simulator(scenario, tmp_path_factory.mktemp("simulator"))
        )


@pytest.fixture
def simulator(simulate):
    return simulate()


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path) as made:
        yield made
