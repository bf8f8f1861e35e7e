"""A model's answer is untrusted: it becomes a line only if it is clean and fits the facts."""

import re

from thanos_voice.decide.judge import judge
from thanos_voice.llm.errors import WriterError
from thanos_voice.llm.languages import could_be_in, is_english
from thanos_voice.llm.prompt import OTHER_TASK, RULES, TASKS, Brief
from thanos_voice.words.length import MAX_WORDS, count_words
from thanos_voice.words.prose import blocks
from thanos_voice.words.redact import REDACTED, redact
from thanos_voice.words.sentences import CONTRAST, NEGATION, sentences, shorten
from thanos_voice.words.speakable import with_gaps

MIN_WORDS = 2
MAX_SENTENCES = 4
ECHO_WORDS = 5

_LABEL = re.compile(
    r"\A\W*(?:(?:sure|okay|certainly)\W+)?(?:here(?:'s| is)[^:]{0,60}|(?:the )?(?:spoken )?"
    r"(?:line|answer|summary|response|output|assistant|sentence|agent(?:'s message)?)):\s*",
    re.IGNORECASE,
)
_STAGE_DIRECTION = re.compile(r"\[(?!redacted)[a-z ]{3,24}\](?!\()")
_REFUSAL = re.compile(
    r"\bas an? (?:AI|language model)|\bI(?:'m| am) (?:sorry|an? (?:AI|language model))"
    r"|\bI (?:can't|cannot|won't|am unable to) (?:help|assist|comply|provide|fulfil|do that)"
    r"|\bplease provide\b|\bI apologi[sz]e",
    re.IGNORECASE,
)
_ABOUT_THE_TASK = re.compile(
    r"\b(?:\d+|five|fifteen) (?:natural )?words\b|\bone sentence\b|\bagent's message\b"
    r"|\bprogrammer asked\b|\bread aloud\b",
    re.IGNORECASE,
)
_SUCCESS = re.compile(
    r"\b(?:success\w*|succeed\w*|completed?|done|finished|fixed|resolved|pass(?:es|ed|ing)?|works"
    r"|green|ready|deployed|accomplished|achieved|fulfilled|balanced)\b",
    re.IGNORECASE,
)
_TROUBLE = re.compile(
    r"\b(?:fail\w*|errors?|denied|refus\w+|reject\w+|time[d ]*out|broke\w*|block\w+|missing|expired"
    r"|limit\w*|overload\w*|crash\w*|remain\w*|stuck|still|lacks?|unavailable|invalid|down)\b",
    re.IGNORECASE,
)
_NO_TROUBLE = re.compile(
    r"\b(?:no|zero|0|without|fixed|resolved)(?: \w+){0,2} (?:errors?|fail\w+|issues?|problems?)",
    re.IGNORECASE,
)
_COUNT = re.compile(r"\b(\d{1,9}) ([a-z]{3,20})")


def accept(answer: str, brief: Brief, *, was_cut: bool = False) -> str:
    """The line to speak. Raises WriterError."""
    said = [
        sentence
        for block in blocks(_STAGE_DIRECTION.sub("", answer))
        if block.role != "heading"
        for sentence in sentences(_LABEL.sub("", block.text.replace("’", "'")))
    ]
    if was_cut:
        said = said[:-1]
    line = _fit(said[:MAX_SENTENCES])
    if fault := _fault(line, " ".join(said[:1]), brief):
        raise WriterError(f"the model's answer {fault}")
    return line


def _fit(said: list[str]) -> str:
    """As many whole sentences as fit, unless that leaves out a caveat."""
    line = ""
    for sentence in said:
        more, cost = shorten(with_gaps(sentence), MAX_WORDS)
        if line and (cost or not more or count_words(f"{line} {more}") > MAX_WORDS):
            return "" if CONTRAST.match(sentence) else line
        line = f"{line} {more}".strip()
        if cost or (not more and any(map(str.isalpha, sentence))):
            break
    return line


def _fault(line: str, opening: str, brief: Brief) -> str:
    words = _words(line)
    if count_words(line) < MIN_WORDS or not any(map(str.isalpha, line)):
        return "held no usable line"
    if len(set(words)) * 2 < len(words) or opening.startswith(("{", '["')):
        return "was not a sentence"
    if REDACTED in opening and count_words(line) < 4:
        return "held a secret"
    if _REFUSAL.search(opening):
        return "was a refusal"
    if _ABOUT_THE_TASK.search(line) or _phrases(words) & _INSTRUCTIONS:
        return "repeated the instructions"
    if not could_be_in(brief.language, line):
        return "was in the wrong language"
    if _contradicts(line, brief):
        return "contradicted the outcome"
    return ""


def _contradicts(line: str, brief: Brief) -> bool:
    if brief.kind == "done" and line.endswith(("?", "？", "؟")):
        return True
    if not is_english(brief.language):
        return False
    reply = redact(brief.reply)
    counts = _COUNT.findall(reply.lower())
    for number, noun in _COUNT.findall(line.lower()):
        if any(noun == counted for _, counted in counts) and number not in reply:
            return True
    if brief.kind == "done":
        return judge(line) == "failed"
    rest = _NO_TROUBLE.sub("fixed", line)
    admits_trouble = bool(_TROUBLE.search(rest) or NEGATION.search(rest))
    if brief.kind == "failed":
        return bool(_SUCCESS.search(rest)) and not admits_trouble
    is_open = re.search(r"\?|\b(?:to|whether|which|if|asks?|wants?|needs?|\w*wait\w*)\b", line)
    return bool(_SUCCESS.search(line)) and not is_open


def _words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower())


def _phrases(words: list[str]) -> set[tuple[str, ...]]:
    return {tuple(words[i : i + ECHO_WORDS]) for i in range(len(words) - ECHO_WORDS + 1)}


_INSTRUCTIONS = _phrases(_words(RULES)) | {
    phrase
    for task in (*TASKS.values(), OTHER_TASK)
    for phrase in _phrases(_words(task[task.index("Say") :]))
}
