name: helm-diff2
description: Say what a pull request will do to your Helm releases, and whether it will work
branding:
  icon: git-pull-request
  color: blue
inputs:
  args:
    description: What to plan, as the words of a shell command after `helm diff2`.
    default: batch --helmfile helmfile.yaml
  base:
    description: The git ref to compare with, which needs `fetch-depth` 0. Empty compares with the cluster.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
  fail-on:
    description: The severities and codes that fail the step. Empty fails it only on an error.
    default: blocker
  comment:
    description: true for the job's pull request, the address of another, or false.
    default: "true"
  token:
    description: The token that posts the comment.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - name: Install helm-diff2
      shell: bash
      run: |
        helm diff2 version > /dev/null 2>&1 && exit
        sh "$GITHUB_ACTION_PATH/scripts/install"
        plugins=$(helm env HELM_PLUGINS)
        mkdir -p "${plugins%%:*}"
        ln -sfn "$GITHUB_ACTION_PATH" "${plugins%%:*}/helm-diff2"
    - name: Plan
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
        # The last severity counts, and the default must not replace a stricter one of the arguments.
        [[ $FAIL_ON != blocker || ! $* =~ --fail-on.[^\ ]*(warning|note) ]] || FAIL_ON=
        helm diff2 "$@" ${BASE:+"--base=$BASE"} ${FAIL_ON:+"--fail-on=$FAIL_ON"} "--comment=$COMMENT"
