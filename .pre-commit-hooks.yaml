- id: kontext-pre-commit
  name: kontext check
  description: Stop a commit that breaks an entry's rule, or holds an invalid entry or a secret in one.
  entry: kontext hook pre-commit
  language: python
  stages: [pre-commit]
  always_run: true
  # The files tell a commit from `--all-files`, and what could not be checked is shown on a pass too.
  require_serial: true
  verbose: true
- id: kontext-prepare-commit-msg
  name: kontext trailers
  description: Add a trailer for each entry that the commit adds or changes.
  entry: kontext hook prepare-commit-msg
  language: python
  stages: [prepare-commit-msg]
  always_run: true
- id: kontext-commit-msg
  name: kontext trailers after the editor
  description: Add those trailers to a message that was written in the editor.
  entry: kontext hook commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
