"""Importing this first keeps a framework from sending telemetry or fetching anything."""

import os

os.environ.update(
    TELEMETRY_ENABLED="false",
    CURATOR_VIEWER="false",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    HF_HUB_OFFLINE="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_DATASETS_OFFLINE="1",
    NO_PROXY="127.0.0.1",
    no_proxy="127.0.0.1",
    # Progress displays and a log line for each request cost CPU.
    CURATOR_DISABLE_RICH_DISPLAY="1",
    HF_DATASETS_DISABLE_PROGRESS_BARS="1",
    TQDM_DISABLE="1",
    DISTILABEL_LOG_LEVEL="WARNING",
)
