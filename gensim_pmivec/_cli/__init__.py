"""The `pmivec` command. docs/command.md describes it."""
