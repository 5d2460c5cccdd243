# oma's settings for this project. Every key is optional, and a flag on the command line wins.
# "oma update" keeps this file.

# Who runs an agent, as vendor or vendor/model. Without it, the first vendor that is installed.
# default_cli: claude
# agent_cli_mapping:
#   frontend: gemini
#   qa: codex

# The vendors that "oma agent:sync" writes agent files for. Without it, all.
# sync_vendors: [claude, codex]

# The language of the agents' answers.
# language: fr

# Where an agent works, instead of the folder that oma detects.
# workspaces:
#   backend: services/api

# Where "oma update" gets agents and skills: an npm package, a git URL, a tarball or a folder.
# Without it, the pack inside oma.
# registry: github:acme/agents#v2

# Defaults for the run flags.
# concurrency: 8
# access: write
# timeout: 1h
# idle_timeout: 15m
