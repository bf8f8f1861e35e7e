"""The rules for news from a script. It has no turns, and is on the board only while it has news."""

from thanos_voice.board import reasons
from thanos_voice.board.requests import open_request
from thanos_voice.board.states import Trigger
from thanos_voice.board.update import IN_THE_REPLY, Update


def notified(update: Update) -> None:
    update.retract_requests(reasons.SUPERSEDED)
    update.retract_result(reasons.SUPERSEDED)
    update.agent.move(Trigger.OPEN)
    update.agent.move(Trigger.END)
    if update.event.stated_kind == "question":
        open_request(update, IN_THE_REPLY, "question")
    else:
        update.raise_result(update.event.stated_kind)


def leave_if_script(update: Update) -> None:
    if update.agent.is_script and not update.agent.news():
        update.agent.move(Trigger.CLOSE)
