import os
import sys

import click

from thanos_voice.cli.output import show, show_success, show_warning
from thanos_voice.errors import UserError

MAX_KEY_CHARACTERS = 1024
KEY_PAGE = "https://openrouter.ai/keys"


@click.command("openrouter")
def login() -> None:
    """Let a model write the fresh lines.

    Asks for a key, or reads it from stdin, and checks it at llm.base_url.
    """
    from thanos_voice.keys import store_key
    from thanos_voice.llm.endpoint import host_of, is_openrouter, remember_key_home
    from thanos_voice.llm.key_check import check_key
    from thanos_voice.llm.prompt import MAX_PROMPT_CHARACTERS, MAX_REPLY_CHARACTERS
    from thanos_voice.remote_control import reload_if_running
    from thanos_voice.settings.edit import change_settings
    from thanos_voice.settings.load import load_settings

    llm = load_settings().llm
    show(f"For each fresh line, this will be sent to {host_of(llm.base_url)} ({llm.model}):")
    show(f"  - up to {MAX_PROMPT_CHARACTERS} characters of your prompt")
    show(f"  - up to {MAX_REPLY_CHARACTERS:,} characters of the agent's reply, question or error")
    show("Code blocks and recognisable secrets are removed first. Your score is never sent.")
    show("A cloud voice, if you use one, will also get the lines and your projects' names.")
    show("`thanos-voice preview` shows a request without sending it.\n")
    if is_openrouter(llm.base_url) and sys.stdin.isatty():
        show(f"Create a key at {KEY_PAGE}")
    key = _read_key()
    dollars_left = check_key(llm.base_url, key)
    remember_key_home(llm.base_url, key)
    store_key("openrouter", key)
    change_settings({"llm.enabled": True})
    show_success(f"Key stored. The LLM is on, for at most {llm.daily_calls:,} calls a day.")
    if dollars_left is not None and dollars_left <= 0:
        show_warning("This key has reached its spending limit. Raise it to get fresh lines.")
    if not reload_if_running():
        show("The daemon is not running. Start it with `thanos-voice install`.")


@click.command("openrouter")
def logout() -> None:
    """Forget the key and switch the LLM off."""
    from thanos_voice.keys import store_key
    from thanos_voice.llm.endpoint import key_home_file
    from thanos_voice.remote_control import reload_if_running
    from thanos_voice.settings.edit import change_settings

    store_key("openrouter", "")
    key_home_file().delete()
    change_settings({"llm.enabled": None})
    reload_if_running()
    show_success("Key removed. The LLM is off, and fresh lines are made on this machine.")
    if os.environ.get("OPENROUTER_API_KEY"):
        show_warning("OPENROUTER_API_KEY is still set in this shell.")


def _read_key() -> str:
    if sys.stdin.isatty():
        import getpass

        # Unlike click.prompt, this hides input before it asks, so a quick paste is not shown.
        text = getpass.getpass("Key (hidden): ")
    else:
        text = sys.stdin.buffer.read(MAX_KEY_CHARACTERS + 1).decode("utf-8-sig", "replace")
    key = text.strip().removeprefix("export ").removeprefix("OPENROUTER_API_KEY=").strip("\"'")
    if not key:
        raise UserError(
            "No key was given.",
            f"Create one at {KEY_PAGE}. A local server needs none: just set llm.enabled = true.",
        )
    if len(text) > MAX_KEY_CHARACTERS or not all("!" <= character <= "~" for character in key):
        raise UserError("That does not look like a key.", "Give the key alone, on one line.")
    return key
