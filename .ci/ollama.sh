# start_ollama FOLDER: installs Ollama there, serves it on a free loopback port, and imports a tiny model.
# Sets `server` to its process id, and REVIEWER_TEST_OLLAMA to its address. Needs micromamba.
start_ollama() {
    local folder=$1 port
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is needed to install Ollama from conda-forge." >&2
        return 1
    fi
    micromamba create --yes --quiet --prefix "$folder/ollama" --channel conda-forge 'ollama=0.24.0=cpu*'

    HF_HOME="$REVIEWER_TEST_MODELS" python - "$folder/model" <<'PYTHON'
import sys

from huggingface_hub import snapshot_download

files = ["*.json", "*.txt", "*.safetensors"]
snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=files, ignore_patterns="*/*", local_dir=sys.argv[1])
PYTHON
    cat >"$folder/model/Modelfile" <<'MODELFILE'
FROM .
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
MODELFILE

    port=$(python -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    export REVIEWER_TEST_OLLAMA="http://127.0.0.1:$port"
    local ollama=(env HOME="$folder" OLLAMA_HOST="127.0.0.1:$port" OLLAMA_NO_CLOUD=1 "$folder/ollama/bin/ollama")
    "${ollama[@]}" serve >"$folder/ollama.log" 2>&1 &
    server=$!
    for _ in $(seq 60); do
        "${ollama[@]}" list >/dev/null 2>&1 && break
        sleep 1
    done
    if ! (cd "$folder/model" && "${ollama[@]}" create smollm2:135m >>"$folder/ollama.log" 2>&1); then
        tail -n 20 "$folder/ollama.log" >&2
        return 1
    fi
}
