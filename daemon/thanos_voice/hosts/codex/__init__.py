from thanos_voice.hosts.host import OPTIONS, Host

# Codex ties its trust to the command's text, which had absolute paths when it was released.
HOST = Host(
    "codex",
    __name__,
    worktrees=".codex/worktrees",
    may_share_server=True,
    headless_arguments=f"{OPTIONS} e(?:xec)?(?: |$)",
    absolute_paths=True,
)
