from thanos_voice.hosts.host import OPTIONS, Host

# Qwen Code pastes the value of `$NAME` into its settings, unquoted; this form it leaves alone.
_LEAD_IN = '[ -S "${THANOS_VOICE_SOCKET:=$HOME/.thanos-voice/daemon.sock}" ] && '
# A prompt needs no flag. After any other option it could not be told from that option's values.
_BARE_PROMPT = (
    r"(?!.* (?:-i|--prompt-interactive|--acp)\b)"
    r"(?: (?:-y|--yolo|-c|--continue|(?:-m|--model|-o|--output-format|--approval-mode)[ =]\S+))*"
    r" [^-\s]"
)

HOST = Host(
    "qwen",
    __name__,
    worktrees=".qwen/worktrees",
    headless_arguments=f"(?:{OPTIONS} (?:-p|--prompt)[ =]|{_BARE_PROMPT})",
    server_arguments=r".* (?:--(?:experimental-)?acp|serve)\b",
    lead_in=_LEAD_IN,
)
