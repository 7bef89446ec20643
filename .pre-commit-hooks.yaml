# Both name the project file with --config, so they judge what is being committed, whether or not it is approved here.
- id: hookit-check
  name: hookit check
  description: Find errors, and Hooks that cannot work
  language: python
  entry: hookit check
  args: [--strict, --config, .pi/hookit.json]
  files: ^(\.pi|hooks)/
  pass_filenames: false
- id: hookit-test
  name: hookit test
  description: Run the Hooks' test cases
  language: python
  entry: hookit test
  args: [--no-reactions, --config, .pi/hookit.json]
  files: ^(\.pi|hooks)/|\.jsonl$
  pass_filenames: false
