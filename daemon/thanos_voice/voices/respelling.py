"""Words of programming that espeak-ng gets wrong, in spellings that it gets right.

Left alone, it says "sigh" for ci.yml, "K-E-Y" in API KEY and "uh" for option A. Piper and Kokoro
take their phonemes from it too.
"""

import re

from thanos_voice.words.letter_case import capitalised
from thanos_voice.words.patterns import Replacements

# It spells these out only if they are in capitals, short, and amid other words.
_INITIALS = frozenset(
    """abi acl adr ast aws ci cli ecr ecs eks eof etl iam ide io ipfs ipns oidc oom orm otp pii
    qa seo totp uid uri ux vi yq""".split()
)
# It would spell these out if they are in capitals.
_SHORT_WORDS = frozenset(
    """ack app bad big bin bug dag day dev dom dry end env git hot iso jar job key len log low mac
    map max mid min nak net new off old out own pem pep pin rag raw red ref run set sha sum tag top
    try vat wal web wip yes zip""".split()
)
_LETTERS = {"A": "eigh", "I": "eye"}  # As letters, these would be read as the words "a" and "I".
# A word in mixed case needs its own entry, since espeak-ng reads OpenAI and macOS well.
_SPELLINGS = {
    "aiohttp": "eigh-eye-O HTTP",
    "aka": "eigh-K-eigh",
    "argv": "arg-V",
    "async": "eigh-sink",
    "asyncio": "eigh-sink eye-O",
    "authn": "auth-N",
    "authz": "auth-Z",
    "chatgpt": "chat-GPT",
    "codegen": "code-jen",
    "config": "con-fig",
    "cutover": "cut-over",
    "datetime": "date-time",
    "DDoS": "dee-doss",
    "debounce": "dee-bounce",
    "debounced": "dee-bounced",
    "dedup": "dee-doop",
    "deinit": "dee-init",
    "deno": "deeno",
    "devops": "dev-ops",
    "dir": "durr",
    "dotenv": "dot-env",
    "enum": "ee-numb",
    "esbuild": "E-S-build",
    "eslint": "E-S-lint",
    "etcd": "et-C-D",
    "fastapi": "fast-API",
    "gitignored": "git-ignored",
    "gofmt": "go-format",
    "golang": "go-lang",
    "golangci": "go-lang-C-eye",
    "goreleaser": "go-releaser",
    "goroutine": "go-routine",
    "graphql": "graph-Q-L",
    "idempotence": "eye-dem-potence",
    "idempotency": "eye-dem-potency",
    "idempotent": "eye-dem-potent",
    "IDs": "eye-dees",
    "iframe": "eye-frame",
    "imap": "eye-map",
    "img": "image",
    "ini": "inny",
    "IPv": "eye P V",
    "ipv": "eye P V",
    "journalctl": "journal-C-T-L",
    "jsonl": "JSON-L",
    "jupyter": "Jupiter",
    "k8s": "Kubernetes",
    "keepalive": "keep-alive",
    "kubectl": "cube-control",
    "lodash": "low-dash",
    "macos": "mac-O-S",
    "maven": "mayven",
    "memcached": "mem-cashed",
    "memoize": "memo-ize",
    "memoized": "memo-ized",
    "mise": "meez",
    "mkdir": "make-durr",
    "mypy": "my-pie",
    "NaN": "nan",
    "nextjs": "next-J-S",
    "nodejs": "node-J-S",
    "nonce": "nonss",
    "noop": "no-op",
    "noqa": "no-Q-eigh",
    "numpy": "numb-pie",
    "oauth": "oh-auth",
    "onclick": "on-click",
    "onnx": "onyx",
    "openai": "open-eigh-eye",
    "pipx": "pip-X",
    "plist": "P-list",
    "postgres": "post-gress",
    "PostgreSQL": "post-gress-Q-L",
    "postgresql": "post-gress-Q-L",
    "provenance": "provvenance",
    "PyPI": "pie-P-eye",
    "pypi": "pie-P-eye",
    "pyproject": "pie-project",
    "pyright": "pie-right",
    "pytest": "pie-test",
    "pytorch": "pie-torch",
    "qwen": "kwen",
    "READMEs": "read-mees",
    "reauth": "ree-auth",
    "redis": "reddiss",
    "reflog": "ref-log",
    "regex": "redge-ex",
    "regexes": "redge-exes",
    "regexp": "redge-exp",
    "retriable": "re-try-able",
    "rustc": "rust-C",
    "rustfmt": "rust-format",
    "SaaS": "sass",
    "scipy": "sigh-pie",
    "serde": "sur-dee",
    "shadcn": "shad-C-N",
    "signin": "sign-in",
    "sklearn": "S-K-learn",
    "stderr": "standard error",
    "stdin": "standard in",
    "stdio": "standard eye-O",
    "stdlib": "standard lib",
    "stdout": "standard out",
    "subtest": "sub-test",
    "swiftui": "swift-UI",
    "systemctl": "system-C-T-L",
    "TODOs": "todos",
    "traefik": "traffic",
    "tsconfig": "T-S-con-fig",
    "turborepo": "turbo-repo",
    "unittest": "unit-test",
    "vercel": "ver-sell",
    "virtualenv": "virtual-env",
    "vite": "veet",
    "vitest": "vee-test",
    "vscode": "V-S-code",
    "webui": "web-UI",
    "yml": "yaml",
}


def _spelling(word: str) -> str | None:
    name = word.lower() if word.isupper() or word[1:].islower() else word
    if name in _SPELLINGS:
        return _SPELLINGS[name]
    if name in _INITIALS:
        return " ".join(_LETTERS.get(letter, letter) for letter in word.upper())
    return name if word.isupper() and name in _SHORT_WORDS else None


def _word(found: re.Match[str]) -> str:
    word, stem = found[0], found[0][:-1]
    spelling = _spelling(word)
    is_plural = word.endswith("s") and (len(stem) > 2 or stem.isupper())  # Not "ios" or "vis".
    if not spelling and is_plural and (singular := _spelling(stem)):
        spelling = f"{singular}'s"
    if not spelling:
        return word
    # After a full stop, only a capital starts a sentence.
    return capitalised(spelling) if word[0].isupper() else spelling


_RULES = Replacements(
    # Where a sentence, a clause or a title may start, "A" is the article.
    (r"(?:(?<=[a-z] )|(?<=\b[A-Z] )|(?<=PR )|(?<=\w-))A(?= (?![A-Z][a-z]))", "eigh"),
    (r"\bA(?= (?:or|and|is|B(?!-))\b)", "Eigh"),
    # Words with two sounds, where it picks the wrong one.
    (r"(?<![a-z] )\b(I (?:already |just |also )?)read\b", r"\1red"),
    (r"(?<=[a-z] )uses(?= (?:(?:an?|the|its?)\b|[A-Z]))", "yoozes"),
    (r"\bUse(?= (?:(?:an?|the|it|this|that)\b|(?!Case)[A-Z]))", "Yooz"),
    (r"\bClose(?= (?:the|this|that|it|them|an?) )", "Cloze"),
    (r"\blives(?= (?:in|at|on|under|inside) )", "livs"),
    (r"((?:\b(?:is|are|was|were|be)|'s) (?:now|already|also|still|all|not)) live\b", r"\1 lyve"),
    (r"[Kk]8s|[^\W\d_]+", _word),
)


def respelled(english: str) -> str:
    return _RULES.apply(english)
