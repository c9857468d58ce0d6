name: fleetproof
description: Verify a multi-cluster controller against its contracts, and write the report to the job summary.
inputs:
  subject:
    description: A subject file, or the name of a bundled subject.
    required: true
  out:
    description: The report's folder.
    default: fleetproof-report
  arguments:
    description: Further arguments of fleetproof verify, one on each line, such as --thorough.
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - id: key
      shell: bash
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      # hashFiles sees only the workspace, where this action is not. The arguments may name a Kubernetes version.
      run: echo "sum=$(cat "$GITHUB_ACTION_PATH/go.sum" "$GITHUB_ACTION_PATH"/clusters/internal/binaries/*.go - <<<"$ARGUMENTS" | cksum | cut -d' ' -f1)" >>"$GITHUB_OUTPUT"
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/fleetproof-cache
        key: fleetproof-${{ runner.os }}-${{ runner.arch }}-${{ steps.key.outputs.sum }}
    - shell: bash
      env:
        GOCACHE: ${{ runner.temp }}/fleetproof-cache/go-build
      run: |
        go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/fleetproof-bin/" ./cmd/fleetproof
        echo "$RUNNER_TEMP/fleetproof-bin" >>"$GITHUB_PATH"
    - shell: bash
      env:
        FLEETPROOF_CACHE: ${{ runner.temp }}/fleetproof-cache
        SUBJECT: ${{ inputs.subject }}
        OUT: ${{ inputs.out }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        more=()
        while IFS= read -r argument; do [ -z "$argument" ] || more+=("$argument"); done <<<"$ARGUMENTS"
        code=0
        fleetproof verify --subject="$SUBJECT" --out="$OUT" "${more[@]}" || code=$?
        # GitHub drops a summary of over 1 MiB.
        [ ! -f "$OUT/report.md" ] || head -c 1000000 -- "$OUT/report.md" >>"$GITHUB_STEP_SUMMARY"
        exit "$code"
