"""Loads every export of a run with Hugging Face `datasets`, and takes three of them through one
TRL training step on a tiny, randomly initialised model.

    pip install datasets "trl==1.10.*"    # TRL 1.15 has no trainer for `stepwise`
    python tools/try_exports.py runs/pilot [--parquet]

Only the tokenizer is downloaded.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import math
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import datasets
import transformers
import trl
from trl.experimental.prm import PRMConfig, PRMTrainer

BUILD = Path(os.environ.get("TRACEMILL_BUILD", Path(__file__).resolve().parents[1] / "build"))
FORMATS = "messages prompt-completion sharegpt alpaca r1 preference stepwise prompts audit"
TRAINERS = {
    "messages": (trl.SFTTrainer, trl.SFTConfig, transformers.LlamaForCausalLM),
    "preference": (trl.DPOTrainer, trl.DPOConfig, transformers.LlamaForCausalLM),
    "stepwise": (PRMTrainer, PRMConfig, transformers.LlamaForTokenClassification),
}


def export_and_load(run: Path, form: str, file: Path) -> Any:
    """Loads it as the Hub would: from a folder whose README.md is the card."""
    command = [BUILD / "tracemill", "export", run, "--format", form, "--to", file]
    printed = subprocess.check_output([*map(str, command), "--validation", "0.25"], text=True)
    file.with_suffix(".card.md").rename(file.with_name("README.md"))
    splits = datasets.load_dataset(str(file.parent), cache_dir=str(file.parents[1] / "cache"))
    written = [int(rows) for rows in re.findall(r"\((\d+) rows\)", printed)]
    if [len(splits["train"]), len(splits["validation"])] != written:
        raise SystemExit(f"{file.name}: wrote {written} rows, but loaded {splits.num_rows}")
    print(f"{file.name}: {splits.num_rows}, columns {splits['train'].column_names}")
    return splits["train"]


def train_one_step(form: str, rows: Any, tokenizer: Any, folder: Path) -> None:
    trainer_type, settings_type, model_type = TRAINERS[form]
    shape = transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
    )
    model_type(shape).save_pretrained(folder)
    settings = settings_type(
        output_dir=str(folder),
        max_steps=1,
        max_length=None,  # The default would cut most traces short.
        per_device_train_batch_size=1,
        use_cpu=True,
        bf16=False,
        report_to="none",
        save_strategy="no",
        disable_tqdm=True,
    )
    trainer = trainer_type(
        model=model_type.from_pretrained(folder),
        args=settings,
        train_dataset=rows.select(range(min(len(rows), 8))),
        processing_class=tokenizer,
    )
    if form == "messages" and "<think>" not in tokenizer.decode(
        trainer.train_dataset[0]["input_ids"]
    ):
        raise SystemExit("this tokenizer's chat template drops the think block")
    loss = trainer.train().training_loss
    if not math.isfinite(loss) or loss <= 0:
        raise SystemExit(f"{form}: the loss is {loss}")
    print(f"{form}: one step of {trainer_type.__name__}, loss {loss:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("run", type=Path)
    parser.add_argument("--parquet", action="store_true", help="in place of JSONL")
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    options = parser.parse_args()
    datasets.disable_progress_bars()
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.tokenizer)
    with tempfile.TemporaryDirectory() as scratch:
        for form in FORMATS.split():
            name = f"{form}.parquet" if options.parquet else f"{form}.jsonl"
            rows = export_and_load(options.run, form, Path(scratch, form, name))
            if form in TRAINERS:
                train_one_step(form, rows, tokenizer, Path(scratch, "models", form))


if __name__ == "__main__":
    main()
