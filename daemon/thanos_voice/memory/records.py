"""History's records and the recap's turns, to their stored forms and back."""

from msgspec.structs import replace

from thanos_voice.board.agent import Agent
from thanos_voice.ipc.reports import Delivery, Record, TurnReport
from thanos_voice.memory.formats import Private, StoredRecord, StoredTurn
from thanos_voice.outputs.history import timestamp


def store_record(censored: Record, whole: Record | None) -> StoredRecord:
    return StoredRecord(
        time=censored.time.timestamp(),
        host=censored.host,
        session=censored.session,
        project=censored.project,
        name=censored.name,
        kind=censored.kind,
        outcome=censored.outcome,
        occasion=censored.occasion,
        reason=censored.reason,
        source=censored.source,
        text=censored.text,
        id=censored.id,
        line=censored.line,
        outputs={name: delivery.reason for name, delivery in censored.outputs.items()},
        private=Private(name=whole.name, text=whole.text or "") if whole else None,
    )


def restore_record(stored: StoredRecord) -> tuple[Record, Record]:
    """Whole, and censored."""
    censored = Record(
        time=timestamp(stored.time),
        host=stored.host,
        session=stored.session,
        project=stored.project,
        name=stored.name,
        kind=stored.kind,
        outcome=stored.outcome,
        occasion=stored.occasion,
        reason=stored.reason,
        source=stored.source,
        text=stored.text or ("" if stored.outcome == "spoken" else None),
        id=stored.id,
        line=stored.line,
        outputs={name: Delivery(why is None, why) for name, why in stored.outputs.items()},
    )
    private = stored.private or Private()
    whole = replace(censored, name=private.name or stored.name, text=private.text or censored.text)
    return whole, censored


def store_turn(turn: TurnReport, agent: Agent | None, with_words: bool) -> StoredTurn:
    return StoredTurn(
        time=turn.time.timestamp(),
        host=turn.host,
        session=turn.session,
        project=turn.project,
        name=agent.name_without_title if agent else turn.project,
        kind=turn.kind,
        note=turn.note,
        private=Private(name=turn.name, text=turn.summary) if with_words else None,
    )


def restore_turn(stored: StoredTurn) -> TurnReport:
    private = stored.private or Private()
    return TurnReport(
        time=timestamp(stored.time),
        host=stored.host,
        session=stored.session,
        project=stored.project,
        name=private.name or stored.name,
        kind=stored.kind,
        note=stored.note,
        summary=private.text,
    )
