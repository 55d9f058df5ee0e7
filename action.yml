name: kontext review
description: Check a change against the repository's recorded decisions, with a summary and line annotations.
branding:
  icon: book-open
  color: blue

inputs:
  base:
    description: Where the change starts. By default the pull request's base, or the commit before the push.
    default: ""
  fail:
    description: Whether the job fails for a violation, a failed command, an invalid entry, or what could not be checked.
    default: "true"
  verify:
    description: Ids of the entries whose `verify` commands may run, as the change has them. Separate them with spaces.
    default: ""
  path:
    description: The checkout to review.
    default: "."

runs:
  using: composite
  # The change under review may be hostile. Python imports from the directory that it stands in, and
  # PATH may name that directory too, so both steps stand elsewhere and isolate Python with -I.
  steps:
    - name: Install kontext
      shell: bash
      working-directory: ${{ runner.temp }}
      run: |
        python3 -I -m venv kontext
        kontext/bin/python -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    - name: Review the change
      shell: bash
      working-directory: ${{ runner.temp }}
      # Through the environment, so that no input or branch name becomes part of the script.
      env:
        BASE: ${{ inputs.base }}
        BEFORE: ${{ github.event.before }}
        CHECKOUT: ${{ inputs.path }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        FAIL: ${{ inputs.fail }}
        PROPOSED: ${{ github.event.pull_request.head.sha }}
        PUSHED: ${{ github.event.ref }}
        QUEUED_ON: ${{ github.event.merge_group.base_sha }}
        VERIFY: ${{ inputs.verify }}
      run: |
        [[ "$CHECKOUT" = /* ]] || CHECKOUT="$GITHUB_WORKSPACE/$CHECKOUT"
        kontext=("$RUNNER_TEMP/kontext/bin/python" -I -m kontext -C "$CHECKOUT")
        # These two keep a partial clone from fetching what git is asked about.
        ask() { GIT_NO_LAZY_FETCH=1 GIT_ALLOW_PROTOCOL=none git -C "$CHECKOUT" "$@" 2>/dev/null; }
        status=0
        fail() {
          # As an indented block, in which a user's words cannot become Markdown or HTML.
          printf '\n## %s\n\n    %s\n' "$1" "${3//[$'\r\n']/$'\n    '}" >>"$GITHUB_STEP_SUMMARY"
          echo "::error title=$1::$2"
          status=1
        }
        finish() {
          [ "$FAIL" = false ] || exit "$status"
          exit 0
        }

        if [ -n "$BASE" ]; then
          :
        elif [ -n "$GITHUB_BASE_REF" ]; then
          BASE="origin/$GITHUB_BASE_REF"
          # At a depth of 2, the first parent of the pull request's merge is all there is of its base.
          if ! ask merge-base "$BASE" HEAD >/dev/null && [ "$(ask rev-parse HEAD^2)" = "$PROPOSED" ]; then
            BASE=$(ask rev-parse HEAD^1) || BASE="origin/$GITHUB_BASE_REF"
          fi
        elif [ -n "$QUEUED_ON" ]; then
          BASE="$QUEUED_ON"
        elif ask cat-file -e "$BEFORE^{commit}"; then
          BASE="$BEFORE"
        elif [ -n "$DEFAULT_BRANCH" ] && [[ "$PUSHED" = refs/heads/* && "$PUSHED" != "refs/heads/$DEFAULT_BRANCH" ]]; then
          BASE="origin/$DEFAULT_BRANCH" # The branch is new or was rewritten, so all of it is reviewed.
        elif [[ "$BEFORE" = *[!0]* ]]; then
          BASE="$BEFORE" # The review then says that this commit is missing.
        fi
        if [ -n "$PROPOSED" ] && ! ask merge-base --is-ancestor "$PROPOSED" HEAD; then
          if [ "$GITHUB_EVENT_NAME" = pull_request_target ] || ask merge-base --is-ancestor HEAD "$BASE"; then
            unseen="The checkout does not hold the pull request. Check out refs/pull/NUMBER/merge, with a fetch-depth of 0 or 2."
            fail "kontext could not check" "$unseen" "$unseen"
            finish
          fi
        fi

        review=("${kontext[@]}" review "--base=$BASE")
        read -ra trusted <<<"${VERIFY//$'\n'/ }"
        if ! "${review[@]}" --format github 2>kontext-refusal; then
          fail "kontext could not check" "The review was refused. The summary says why." "$(<kontext-refusal)"
        elif [ "${#trusted[@]}" -eq 0 ]; then
          "${review[@]}" --fail | tee -a "$GITHUB_STEP_SUMMARY" || status=1
        elif "${kontext[@]}" trust --yes -- "${trusted[@]}" >/dev/null 2>kontext-refusal; then
          "${review[@]}" --verify --fail | tee -a "$GITHUB_STEP_SUMMARY" || status=1
        else
          "${review[@]}" | tee -a "$GITHUB_STEP_SUMMARY" || true
          fail "kontext could not check" "No verify command was run. The summary says why." "$(<kontext-refusal)"
        fi
        cat kontext-refusal >&2
        if ! checked=$("${kontext[@]}" check); then
          fail "kontext check" "An entry is invalid or holds a secret. The summary says which." "$checked"
        fi
        finish
