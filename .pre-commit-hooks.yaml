- id: kontext-pre-commit
  name: kontext check
  description: Validate the entries that are being committed, and scan them for secrets.
  entry: kontext hook pre-commit
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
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
