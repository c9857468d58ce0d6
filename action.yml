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
    # setup-go changes PATH and GOTOOLCHAIN for the rest of the job, so it is only for a job that has no Go.
    - id: go
      shell: bash
      run: echo "path=$(command -v go)" >>"$GITHUB_OUTPUT"
    - if: steps.go.outputs.path == ''
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - id: key
      shell: bash
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      # hashFiles sees only the workspace, where this action is not. The arguments may name a Kubernetes version.
      run: echo "sum=$(cat "$GITHUB_ACTION_PATH/go.sum" "$GITHUB_ACTION_PATH"/clusters/internal/binaries/*.go - <<<"$ARGUMENTS" | cksum | cut -d' ' -f1)" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/fleetproof-cache
        key: fleetproof-${{ runner.os }}-${{ runner.arch }}-${{ steps.key.outputs.sum }}
    - id: build
      shell: bash
      env:
        GOCACHE: ${{ runner.temp }}/fleetproof-cache/go-build
        # An older Go fetches the toolchain that go.mod asks for, for this step alone.
        GOTOOLCHAIN: auto
        GOWORK: "off"
      run: |
        go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/fleetproof-bin/" ./cmd/fleetproof
        echo "$RUNNER_TEMP/fleetproof-bin" >>"$GITHUB_PATH"
    # To cancel a step, the runner sends its shell SIGINT, then SIGTERM 7.5 s later, and then kills it. Teardown may need
    # longer, and a second signal would end it. So the shell passes on the first, and at the second leaves it to the next step.
    - id: verify
      shell: bash
      env:
        FLEETPROOF_CACHE: ${{ runner.temp }}/fleetproof-cache
        SUBJECT: ${{ inputs.subject }}
        OUT: ${{ inputs.out }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        more=()
        while IFS= read -r argument; do [ -z "$argument" ] || more+=("$argument"); done <<<"$ARGUMENTS"
        stopping= code=0
        trap '[ -z "$stopping" ] || exit 2; stopping=1; kill -TERM "$!"' INT TERM
        touch "$RUNNER_TEMP/fleetproof.running"
        # tee goes on reading when the runner no longer does.
        exec 3> >(trap '' INT TERM PIPE; tee "$RUNNER_TEMP/fleetproof.log" || true; rm -f "$RUNNER_TEMP/fleetproof.running")
        # In a process group of its own, it gets no signal but the one that is passed on.
        set -m
        fleetproof verify --subject="$SUBJECT" --out="$OUT" "${more[@]}" </dev/null >&3 2>&3 3>&- &
        set +m
        wait "$!" || code=$?
        [ -z "$stopping" ] || wait "$!" || code=$?
        rm -f "$RUNNER_TEMP/fleetproof.running"
        exit "$code"
    - id: teardown
      if: always() && steps.build.outcome == 'success'
      shell: bash
      env:
        OUT: ${{ inputs.out }}
      run: |
        if [ -e "$RUNNER_TEMP/fleetproof.running" ]; then
          echo "Waiting for fleetproof to remove what the run made."
          while [ -e "$RUNNER_TEMP/fleetproof.running" ]; do sleep 0.2; done
          tail -n 100 "$RUNNER_TEMP/fleetproof.log"
        fi
        # GitHub drops a summary of over 1 MiB.
        [ ! -f "$OUT/report.md" ] || head -c 1000000 -- "$OUT/report.md" >>"$GITHUB_STEP_SUMMARY"
    # actions/cache by itself saves only when the job succeeds.
    - if: ${{ !cancelled() && steps.build.outcome == 'success' && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/fleetproof-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
