name: helm-diff2
description: Say what a pull request will do to your Helm releases, and whether it will work
branding:
  icon: git-pull-request
  color: blue
inputs:
  args:
    description: What to plan, as the words of a shell command after `helm diff2`. By default, the targets of .helm-diff2.yaml, or else helmfile.yaml.
    default: batch
  base:
    description: The git ref to compare with, which needs `fetch-depth` 0. Empty compares with the cluster.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.merge_group.base_sha || '' }}
  fail-on:
    description: The severities and codes that fail the step, beside those of `args` and of .helm-diff2.yaml.
    default: blocker
  comment:
    description: true for the job's pull request, the address of another, or false.
    default: "true"
  token:
    description: The token that posts the comment.
    default: ${{ github.token }}
outputs:
  impact:
    description: none, metadata, images or review. It is review if there is no plan.
    value: ${{ steps.plan.outputs.impact }}
  status:
    description: unchanged, changed, blocked or error.
    value: ${{ steps.plan.outputs.status }}
  releases:
    description: The number of releases that are not unchanged.
    value: ${{ steps.plan.outputs.releases }}
  changes:
    description: The number of objects that change.
    value: ${{ steps.plan.outputs.changes }}
  blockers:
    description: The number of blockers that are not accepted.
    value: ${{ steps.plan.outputs.blockers }}
  warnings:
    description: The number of warnings that are new and not accepted.
    value: ${{ steps.plan.outputs.warnings }}
  plan:
    description: The path of the plan as JSON, or empty if there is none.
    value: ${{ steps.plan.outputs.plan }}
runs:
  using: composite
  steps:
    - name: Look for helm-diff2
      id: look
      shell: bash
      run: |
        helm diff2 version > /dev/null 2>&1 && exit
        # The action has no .git, and its ref may be a branch, so the key is made of its files.
        cd "$GITHUB_ACTION_PATH"
        sum=$(find . -type f ! -path './bin/*' ! -path './.git/*' -exec shasum -a 256 {} + | LC_ALL=C sort | shasum -a 256 | cut -d ' ' -f 1)
        echo "key=helm-diff2-$RUNNER_OS-$RUNNER_ARCH-$sum" >> "$GITHUB_OUTPUT"
    - name: Restore the program
      id: restore
      if: steps.look.outputs.key
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.look.outputs.key }}
        path: ${{ runner.temp }}/helm-diff2-program
    - name: Install helm-diff2
      if: steps.look.outputs.key
      shell: bash
      run: |
        kept=$RUNNER_TEMP/helm-diff2-program
        if [ -f "$kept" ]; then
          mkdir -p "$GITHUB_ACTION_PATH/bin"
          cp "$kept" "$GITHUB_ACTION_PATH/bin/diff2"
        else
          sh "$GITHUB_ACTION_PATH/scripts/install"
          cp "$GITHUB_ACTION_PATH/bin/diff2" "$kept"
        fi
        plugins=$(helm env HELM_PLUGINS)
        mkdir -p "${plugins%%:*}"
        ln -sfn "$GITHUB_ACTION_PATH" "${plugins%%:*}/helm-diff2"
    # Before the plan, which may fail, and may run the pull request's code.
    - name: Keep the program for the next run
      if: steps.look.outputs.key && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.look.outputs.key }}
        path: ${{ runner.temp }}/helm-diff2-program
    - name: Plan
      id: plan
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        COMMENT: ${{ inputs.comment }}
        GITHUB_TOKEN: ${{ inputs.token }}
        # The log has as many readers as the comment.
        HELM_DIFF_MASK_SECRETS: "true"
      run: |
        eval "set -- ${ARGS//$'\n'/ }"
        # These stand if the run ends with no plan. A later line replaces an earlier one.
        printf 'impact=review\nstatus=error\n' >> "$GITHUB_OUTPUT"
        plan=$(mktemp -d "$RUNNER_TEMP/helm-diff2.XXXXXX")/plan.json
        status=0
        HELM_DIFF_STEP_OUTPUTS=$GITHUB_OUTPUT helm diff2 "$@" ${BASE:+"--base=$BASE"} ${FAIL_ON:+"--also-fail-on=$FAIL_ON"} \
          "--comment=$COMMENT" "--output-file=plan=$plan" || status=$?
        [ ! -f "$plan" ] || echo "plan=$plan" >> "$GITHUB_OUTPUT"
        exit "$status"
