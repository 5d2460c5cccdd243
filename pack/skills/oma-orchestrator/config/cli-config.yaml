# Changes how oma starts a vendor, or adds a vendor. The built-in ones need nothing here.
# "oma update" keeps this file. To see the effect without running anything:
#   oma agent:spawn backend "test" --dry-run
#
# vendors:
#   claude:
#     command: ./tools/claude       # a program on PATH, or a path from the project root
#     default_model: sonnet
#   my-agent:                       # a new vendor, judged by its exit code
#     command: my-agent
#     subcommand: run
#     output_format_flag: --format
#     output_format: text
#     model_flag: --model
#     isolation_flags: --no-history
#     auto_approve_flag: --yes      # never passed to a read-only run
#     prompt_flag: -p               # without this key, the prompt goes to stdin
#     isolation_env: MY_AGENT_RUN=oma-$$
