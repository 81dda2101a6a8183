# Extend this job; docs/ci.md has an example. An image of your own needs helm, helmfile, git and curl.
.helm-diff2:
  image: helmdiff2/helm-diff2:0.3.0-helm$DIFF2_HELM
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # Two runs at once could each add a comment.
  resource_group: $CI_JOB_NAME_SLUG-$CI_MERGE_REQUEST_IID
  interruptible: true
  variables:
    DIFF2_ARGS: batch
    # The major version of the Helm that deploys.
    DIFF2_HELM: "4"
    # With "true" the plan is against the cluster, and not against the target branch.
    DIFF2_CLUSTER: "false"
    HELM_DIFF_FAIL_ON: blocker
    # The log has as many readers as the comment.
    HELM_DIFF_MASK_SECRETS: "true"
    GIT_DEPTH: "0"
  script:
    - |
      if ! helm diff2 version > /dev/null 2>&1; then
        case $(helm version --short) in
          v3*) helm plugin install https://github.com/helm-diff2/helm-diff2 --version v0.3.0 ;;
          *) helm plugin install https://github.com/helm-diff2/helm-diff2 --version v0.3.0 --verify=false ;;
        esac
      fi
    - |
      eval "set -- $DIFF2_ARGS"
      # A pipeline of merged results holds the target branch's head, and any other only the merge base.
      if [ "$DIFF2_CLUSTER" != true ]; then
        set -- "$@" --base "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
      fi
      # The variable would beat the list of .helm-diff2.yaml, and is meant to add to it.
      if [ -n "$HELM_DIFF_FAIL_ON" ]; then
        set -- "$@" --also-fail-on "$HELM_DIFF_FAIL_ON"
      fi
      HELM_DIFF_FAIL_ON= helm diff2 "$@" --comment
