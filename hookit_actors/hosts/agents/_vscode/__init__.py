"""The local agent of VS Code. It needs an account, so this follows its source and has not been run."""
