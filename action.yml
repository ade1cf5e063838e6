name: mcp-witness
description: Checks that an MCP server conforms, and reports each failure with its evidence.
branding:
  icon: check-circle
  color: blue

inputs:
  url:
    description: The URL of a running server. Give this, a command or a config.
  command:
    description: A shell command that starts a stdio server.
  config:
    description: A client's config file, to check every server in it.
  baseline:
    description: A file of known faults that are accepted.
  fail-on:
    description: The mildest verdict that fails the step (fail, warn or advisory). Give `breaking`, alone or as in `warn,breaking`, to fail on a breaking change too.
    default: fail
  previous:
    description: The report.json of an earlier version, to list what changed in what the server offers.
  args:
    description: More options for `check`, as shell words, such as `--quick --bearer-env TOKEN`.
  login:
    description: Options for a `login` to the URL before the check, such as `--client-credentials --client-id ci --client-secret-env SECRET`.
  report-dir:
    description: The folder for the reports.
    default: mcp-witness-report

outputs:
  exit-code:
    description: 0 when nothing is broken, 1 when something is, 2 for wrong usage, 3 for no verdict.
    value: ${{ steps.check.outputs.exit-code }}
  report-dir:
    description: The folder that holds report.json, .html, .md, .sarif and .xml.
    value: ${{ inputs.report-dir }}

runs:
  using: composite
  steps:
    - name: Install mcp-witness
      shell: bash
      working-directory: ${{ github.action_path }}
      run: test -f dist/cli.js || { npm ci --include=dev --ignore-scripts --no-audit --no-fund && node scripts/build.js; }
    - name: Check
      id: check
      shell: bash
      # Inputs travel as variables, so that none of them is pasted into the script.
      env:
        WITNESS_URL: ${{ inputs.url }}
        WITNESS_COMMAND: ${{ inputs.command }}
        WITNESS_CONFIG: ${{ inputs.config }}
        WITNESS_BASELINE: ${{ inputs.baseline }}
        WITNESS_FAIL_ON: ${{ inputs.fail-on }}
        WITNESS_PREVIOUS: ${{ inputs.previous }}
        WITNESS_ARGS: ${{ inputs.args }}
        WITNESS_LOGIN: ${{ inputs.login }}
        WITNESS_REPORT_DIR: ${{ inputs.report-dir }}
      run: |
        words=()
        gate=()
        IFS=', ' read -ra levels <<<"$WITNESS_FAIL_ON"
        for level in "${levels[@]}"; do
          if [ "$level" = breaking ]; then gate=(--fail-on breaking); else words+=(--fail-on "$level"); fi
        done
        if [ -n "${gate[*]}$WITNESS_PREVIOUS" ]; then
          if [ ! -f "$WITNESS_PREVIOUS" ]; then
            echo "To compare versions, set the input 'previous' to an existing report.json." >&2
            echo "exit-code=2" >>"$GITHUB_OUTPUT"
            exit 2
          fi
          # It may be the very file that this run writes.
          previous=$(mktemp -d)/previous.json
          cp -- "$WITNESS_PREVIOUS" "$previous"
        fi
        for ending in json html md sarif xml; do
          rm -f -- "$WITNESS_REPORT_DIR/report.$ending"
          words+=(--output "$WITNESS_REPORT_DIR/report.$ending")
        done
        [ -z "$WITNESS_BASELINE" ] || words+=(--baseline "$WITNESS_BASELINE")
        [ -z "$WITNESS_CONFIG" ] || words+=(--config "$WITNESS_CONFIG")
        eval "words+=($WITNESS_ARGS)"
        [ -z "$WITNESS_URL" ] || words+=("$WITNESS_URL")
        [ -z "$WITNESS_COMMAND" ] || words+=(-- bash -c "$WITNESS_COMMAND")

        # A server's text is printed, and the runner must not take it for commands.
        token=$(node -p 'crypto.randomUUID()')
        echo "::stop-commands::$token"
        if [ -n "$WITNESS_LOGIN" ]; then
          # The login lasts for this step alone. If it fails, the check reports the 401.
          XDG_STATE_HOME=$(mktemp -d)
          export XDG_STATE_HOME
          trap 'rm -rf "$XDG_STATE_HOME"' EXIT
          eval "login=($WITNESS_LOGIN)"
          node "$GITHUB_ACTION_PATH/bin/mcp-witness.js" login "${login[@]}" "$WITNESS_URL" || true
        fi
        code=0
        node "$GITHUB_ACTION_PATH/bin/mcp-witness.js" check "${words[@]}" || code=$?
        if [ -n "$WITNESS_PREVIOUS" ] && [ -f "$WITNESS_REPORT_DIR/report.json" ]; then
          changed=0
          node "$GITHUB_ACTION_PATH/bin/mcp-witness.js" diff --format markdown "${gate[@]}" \
            "$previous" "$WITNESS_REPORT_DIR/report.json" | tee -a "$WITNESS_REPORT_DIR/report.md" || changed=$?
          if [ "$changed" = 1 ] || [ "$code" = 0 ]; then code=$changed; fi
        fi
        echo "::$token::"

        [ ! -f "$WITNESS_REPORT_DIR/report.md" ] || cat "$WITNESS_REPORT_DIR/report.md" >>"$GITHUB_STEP_SUMMARY"
        echo "exit-code=$code" >>"$GITHUB_OUTPUT"
        exit "$code"
