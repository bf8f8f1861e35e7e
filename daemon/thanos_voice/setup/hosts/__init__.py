"""Registering with the agent hosts, and taking that back."""

from thanos_voice.setup.hosts.change import Change
from thanos_voice.setup.hosts.claude_code import ClaudeCode
from thanos_voice.setup.hosts.codex import Codex
from thanos_voice.setup.hosts.gemini import Gemini
from thanos_voice.setup.hosts.host import Host
from thanos_voice.setup.hosts.opencode import OpenCode

__all__ = ["HOSTS", "Change", "Host"]

HOSTS: dict[str, Host] = {host.name: host for host in (ClaudeCode(), OpenCode(), Codex(), Gemini())}
