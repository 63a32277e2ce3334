- id: reviewer-check
  name: reviewer check
  description: Check an AI agent's memory against the code and the team's shared decisions.
  entry: reviewer check
  language: python
  # A change to the code alone can make a note stale.
  pass_filenames: false
  always_run: true
