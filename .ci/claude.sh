# install_claude FOLDER: installs a pinned Claude Code there, for the tests that run it against a scripted model.
# Sets REVIEWER_TEST_CLAUDE to the program. Needs npm. The tests need Linux, and skip elsewhere.
install_claude() {
    local folder=$1
    if ! command -v npm >/dev/null; then
        echo "npm is needed to install Claude Code." >&2
        return 1
    fi
    # The program comes whole in a package for this platform, so no install script needs to run.
    npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$folder/claude" @anthropic-ai/claude-code@2.1.358
    local programs=("$folder"/claude/node_modules/@anthropic-ai/claude-code-*/claude)
    if [ ! -x "${programs[0]}" ]; then
        echo "npm installed no Claude Code for this platform." >&2
        return 1
    fi
    export REVIEWER_TEST_CLAUDE="${programs[0]}"
}
