# shellcheck shell=bash
# Downloads small chat models from Hugging Face, or the mirror in HF_ENDPOINT, as $MODELS/NAME.gguf.
# Needs install.sh.

readonly MODELS=$TOOLS/models

# download REPOSITORY FILE DESTINATION: picks up where an interrupted download stopped.
download() {
  local hub=${HF_ENDPOINT:-https://huggingface.co} display=--silent
  [[ -f $3 ]] && return
  [[ -t 2 ]] && display=--progress-bar
  curl "$display" --show-error --fail --location --connect-timeout 15 --speed-time 60 \
    --continue-at - --create-dirs --output "$3.part" "${hub%/}/$1/resolve/main/$2" &&
    mv "$3.part" "$3"
}

# download_qwen NAME
download_qwen() {
  [[ -f $MODELS/$1.gguf ]] && return
  say "Downloading $1"
  download "Qwen/$1-GGUF" "$1-Q8_0.gguf" "$MODELS/$1.gguf"
}

# download_smollm NAME: from the original checkpoint, for mirrors that carry no GGUF files.
download_smollm() {
  local checkpoint=$MODELS/$1 file
  [[ -f $checkpoint.gguf ]] && return
  say "Downloading $1"
  for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
    download "HuggingFaceTB/$1" "$file" "$checkpoint/$file" || return
  done
  python_install converter 'gguf==0.19.*' &&
    "$TOOLS/converter/bin/python" tools/lib/to_gguf.py "$checkpoint" "$checkpoint.gguf.part" &&
    mv "$checkpoint.gguf.part" "$checkpoint.gguf" &&
    rm -r "$checkpoint"
}
