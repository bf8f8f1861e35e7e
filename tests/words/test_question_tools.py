"""A question tool's line, from its payload to the summary."""

import json

import pytest

from support.payloads import claude, opencode, prompt
from support.scene import Scene
from thanos_voice.hosts.adapters import translate
from thanos_voice.hosts.common import PLAN_READY
from thanos_voice.outputs.summaries import summarise

STORES = ["Postgres (Recommended)", "SQLite"]
STEPS = [
    "Rebuild the index",
    "Restore last night's backup",
    "Leave it until Monday",
    "Ask the team",
]
TOO_LONG = (
    "Just so that I have this right before I touch anything, you want every one of the old "
    "invoices moved into cold storage except those that are still disputed or unpaid?"
)


def asking(question, header, labels):
    options = [{"label": label, "description": "Unsaid"} for label in labels]
    return {"questions": [{"question": question, "header": header, "options": options}]}


def line(question, header, labels, typed="Go on"):
    arguments = asking(question, header, labels)
    payload = claude("PreToolUse", tool_name="AskUserQuestion", tool_input=arguments)
    [request] = Scene().send(prompt(typed), payload).board.open_requests()
    return summarise(request.event, "question")


@pytest.mark.parametrize(
    ("question", "header", "labels", "expected"),
    [
        ("Which do you prefer?", "Store", STORES, "Store: Postgres or SQLite?"),
        ("Which do you prefer?", "", STORES, "Which one: Postgres or SQLite?"),
        (
            "What would you like to do?",
            "Action",
            ["Option A: Retry", "Option B: Skip it", "Give up"],
            "What would you like to do: retry, skip it, or give up?",
        ),
        (
            "How should I proceed?",
            "Index",
            STEPS,
            "Index: rebuild the index, restore last night's backup, or another?",
        ),
        (
            "Do you want me to update the guide with this nightly export to the new warehouse "
            "cluster, or would you prefer the simpler manual download?",
            "Export",
            ["Nightly export", "Manual download"],
            "Export: nightly export or manual download?",
        ),
        (
            "Which do you prefer?",
            "Release",
            ["Deploy, but not to production", "Wait"],
            "Release: deploy, but not to production, or wait?",
        ),
        (
            "Which do you prefer?",
            "Table",
            ["Keep it", "Drop it (staging only)"],
            "Table: keep it, or drop it, staging only?",
        ),
        ("Which one?", "Size", ["< 10 MB", "> 10 MB"], "Size: under 10 MB or over 10 MB?"),
        (TOO_LONG, "Invoices", ["Yes, archive them", "No"], "Invoices: archive them?"),
    ],
)
def test_options_give_a_question_its_subject(question, header, labels, expected):
    assert line(question, header, labels) == expected


@pytest.mark.parametrize(
    ("question", "labels"),
    [
        ("Which database should hold the invoices?", STORES),
        ("Does this look right?", ["Looks good", "Change it"]),
        ("What should I do with this todo before I go on?", STEPS),
        ("What should I do?", ["Keep it, and restart", "Keep it, and wait"]),
        ("What should I do?", ["Only one"]),
        ("What should I do?", ["No", "Yes, delete the cache"]),
        ("What should I do?", ["Yes, but keep the cache", "No"]),
        ("What should I do?", ["3 - 5 retries", "No retries"]),
        ("¿Qué prefieres que haga ahora?", ["Seguir", "Parar"]),
    ],
)
def test_a_question_stays_as_it_is_if_they_would_add_nothing_true(question, labels):
    assert line(question, "Action", labels) == question


@pytest.mark.parametrize(
    ("typed", "question"),
    [("Go on", "Which password?"), ("The password is tulip99, and log in", "Which do you prefer?")],
)
def test_an_option_that_is_a_secret_is_not_said(typed, question):
    assert "tulip" not in line(question, "Choice", ["tulip99", "The other"], typed)
    assert "tulip" in line("Which do you prefer?", "Choice", ["tulip99", "The other"])


def test_opencodes_question_has_them_too():
    payload = opencode("question.asked", id="q", **asking("Which one?", "Store", STORES))
    event = translate("opencode", {}, json.dumps(payload).encode(), remote=False)
    assert summarise(event, "question") == "Store: Postgres or SQLite?"


@pytest.mark.parametrize(
    ("plan", "title"),
    [
        (
            "# Plan: Move invoices to Postgres (step 1)\r\n\r\n",
            ": Move invoices to Postgres.",
        ),
        ("\n## Fix: lost baskets - Implementation Plan\n", ". Fix: lost baskets."),
        ("# Cut src/app/main.py from ~40s → ~10s\n", ": Cut main.py from about 40s to about 10s."),
        ("# Implementation Plan\n\nMove the invoices.", None),
        ("Move the invoices.\n# Risks\n", None),
        ("# Move the invoices of the last ten years to Postgres and drop the rest\n", None),
        ("# Set the password to Xk29fjw0Lq\n", None),
        ("# 請求書を移行する\n", None),
    ],
)
def test_a_plan_is_named_by_its_whole_title(plan, title):
    payload = claude("PreToolUse", tool_name="ExitPlanMode", tool_input={"plan": plan})
    [request] = Scene().send(payload).board.open_requests()
    expected = f"A plan awaits your approval{title}" if title else PLAN_READY
    assert summarise(request.event, "question") == expected
