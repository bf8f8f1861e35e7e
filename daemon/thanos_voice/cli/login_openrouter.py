import os
import sys

import click

from thanos_voice.base.errors import UserError
from thanos_voice.base.libraries import loading
from thanos_voice.cli.output import show, show_success, show_warning
from thanos_voice.cli.prompts import ask_secret
from thanos_voice.cli.signing_out import after_key_is_removed
from thanos_voice.ipc.client import reload_if_running
from thanos_voice.llm.endpoint import host_of, is_openrouter, key_home_file, remember_key_home
from thanos_voice.settings.edit import change_setting, change_settings
from thanos_voice.settings.keys import store_key
from thanos_voice.settings.load import load_settings
from thanos_voice.settings.schema import Settings

MAX_KEY_CHARACTERS = 1024
KEY_PAGE = "https://openrouter.ai/keys"


@click.command("openrouter")
def login() -> None:
    """Let a model write the fresh lines.

    Asks for a key, or reads it from stdin, and checks it at llm.base_url.
    """
    from thanos_voice.llm.prompt import MAX_PROMPT_CHARACTERS, MAX_REPLY_CHARACTERS, fallback_models

    with loading("httpx2"):
        from thanos_voice.llm.key_check import check_key, model_warning

    settings = load_settings()
    llm = settings.llm
    show(f"For each fresh line, this will be sent to {host_of(llm.base_url)} ({llm.model}):")
    show(f"  - up to {MAX_PROMPT_CHARACTERS} characters of your prompt")
    show(f"  - up to {MAX_REPLY_CHARACTERS:,} characters of the agent's reply, question or error")
    if fallbacks := fallback_models(llm.model, llm):
        show(f"If that model fails, it goes to {', then '.join(fallbacks)} (llm.fallback_models).")
    show("Code blocks and recognisable secrets are removed first. Your score is never sent.")
    show("A cloud voice, if you use one, will also get the lines and your projects' names.")
    show("`thanos-voice preview` shows a request without sending it.\n")
    if is_openrouter(llm.base_url) and sys.stdin.isatty():
        show(f"Create a key at {KEY_PAGE}")
    key = _read_key()
    try:
        dollars_left = check_key(llm.base_url, key)
    except UserError as error:
        raise UserError(f"{error.problem} Nothing was stored.", error.fix) from None
    remember_key_home(llm.base_url, key)
    store_key("openrouter", key)
    change_settings({"llm.enabled": True})
    show_success(f"Key stored. The LLM is on, for at most {llm.daily_calls:,} calls a day.")
    if dollars_left is not None and dollars_left <= 0:
        show_warning("This key has reached its spending limit. Raise it to get fresh lines.")
    if warning := model_warning(llm, key):
        show_warning(str(warning))
    if not reload_if_running():
        show("The daemon is not running. Start it with `thanos-voice service start`.")
    _warn_if_tier_is_low(settings)


@click.command("openrouter")
def logout() -> None:
    """Forget the key and switch the LLM off."""
    store_key("openrouter", "")
    key_home_file().delete()
    with after_key_is_removed():
        change_setting("llm.enabled", None)
    show_success("Key removed. The LLM is off, and fresh lines are made on this machine.")
    if os.environ.get("OPENROUTER_API_KEY"):
        show_warning("OPENROUTER_API_KEY is still set in this shell.")


def _warn_if_tier_is_low(settings: Settings) -> None:
    from thanos_voice.setup.service.lifecycle import glance_at_daemon

    status = glance_at_daemon()
    if not (status and status.readiness.set_up) and (advice := settings.readiness.advice_for_llm()):
        show_warning(advice)


def _read_key() -> str:
    key = ask_secret("Key (hidden)", "OPENROUTER_API_KEY", is_only_input=True)
    if not key:
        raise UserError(
            "No key was given.",
            f"Create one at {KEY_PAGE}. A local server needs none: "
            "run `thanos-voice config set llm.enabled true`.",
        )
    if len(key) > MAX_KEY_CHARACTERS or not all("!" <= character <= "~" for character in key):
        raise UserError("That does not look like a key.", "Give the key alone, on one line.")
    return key
