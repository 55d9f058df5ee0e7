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
    description: Whether a violation, a failed command or an invalid entry fails the job.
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
        FAIL: ${{ inputs.fail }}
        VERIFY: ${{ inputs.verify }}
      run: |
        [[ "$CHECKOUT" = /* ]] || CHECKOUT="$GITHUB_WORKSPACE/$CHECKOUT"
        kontext=("$RUNNER_TEMP/kontext/bin/python" -I -m kontext -C "$CHECKOUT")
        if [ -z "$BASE" ] && [ -n "$GITHUB_BASE_REF" ]; then
          BASE="origin/$GITHUB_BASE_REF"
        elif [ -z "$BASE" ] && git -C "$CHECKOUT" cat-file -e "$BEFORE^{commit}" 2>/dev/null; then
          BASE="$BEFORE"
        fi
        review=("${kontext[@]}" review "--base=$BASE")
        "${review[@]}" --format github

        read -ra trusted <<<"${VERIFY//$'\n'/ }"
        if [ "${#trusted[@]}" -gt 0 ]; then
          "${kontext[@]}" trust --yes -- "${trusted[@]}" >/dev/null
          review+=(--verify)
        fi
        status=0
        "${review[@]}" --fail | tee -a "$GITHUB_STEP_SUMMARY" || status=1
        if ! checked=$("${kontext[@]}" check); then
          # As an indented block, in which an entry's words cannot become Markdown or HTML.
          printf '\n## kontext check\n\n    %s\n' "${checked//[$'\r\n']/$'\n    '}" >>"$GITHUB_STEP_SUMMARY"
          echo "::error title=kontext check::An entry is invalid or holds a secret. The summary says which."
          status=1
        fi
        [ "$FAIL" = false ] || exit "$status"
