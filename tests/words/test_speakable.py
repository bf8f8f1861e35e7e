import re
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.length import count_words
from thanos_voice.words.purposes import request_detail
from thanos_voice.words.redact import HEAD_CHARACTERS, TAIL_CHARACTERS
from thanos_voice.words.speakable import limit_words, speakable, spoken_name


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Fixed the **login** bug in `auth.py`.", "Fixed the login bug in auth.py."),
        ("# Summary\n\n- One thing\n- Another", "Summary. One thing. Another"),
        ("Before.\n\n```sh\nrm -rf /\n```\n\nAfter.", "Before. After."),
        ("Before.\n```\nnever closed", "Before."),
        ("Results:\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\nFine.", "Results. Fine."),
        ("The build does not\n**work** yet.", "The build does not work yet."),
        ("Added a cache\r\nRemoved the lock", "Added a cache. Removed the lock"),
        ("Read [the guide](https://a.example/x) ![logo](a.png)", "Read the guide"),
        ("The PR is ready at https://a.example/pull/1.", "The PR is ready."),
        ("Merged github.com/a/b/pull/2", "Merged"),
        ("Committed as `3f9a1bc`.", "Committed."),
        ("Committed as `1902730`.", "Committed."),
        ("Pushed as 8722224 to main.", "Pushed to main."),
        ("Committed 1200000 rows.", "Committed 1200000 rows."),
        ("The limit is `1048576`.", "The limit is 1048576."),
        ("Its output goes to `/dev/null`.", "Its output goes to dev null."),
        ("ESLint and KaTeX are updated.", "ESLint and KaTeX are updated."),
        ('I loaded season "20/21".', "I loaded season 20/21."),
        ("I loaded the 23/24 season.", "I loaded the 23/24 season."),
        ("Closed job 3e8b16b3-9fa6-47a0-8493-f1332c745125 today.", "Closed job today."),
        ("Done ✅🎉 👩‍💻 1️⃣ :tada: ℹ️", "Done 1"),
        ("Edited /home/me/app/src/main.rs:10-12.", "Edited main.rs."),
        ("Edited C:\\Users\\me\\notes.txt", "Edited notes.txt"),
        ("Edited `lib/parser` and src/utils", "Edited parser and utils"),
        ("Edited /home/josé/données/été.py", "Edited été.py"),
        ("Edited `~/My Projects/app/main.py`", "Edited main.py"),
        ("The read/write lock", "The read/write lock"),
        ("Renamed `getUserID()` to fetch_user_name", "Renamed get user ID to fetch user name"),
        ("HTTPServer reads MAX_RETRY_COUNT", "HTTP server reads MAX retry count"),
        ("Pushed two PRs to GitHub from macOS", "Pushed two PRs to GitHub from macOS"),
        ("18/20 pass in ~3.5 s → 40% less", "18 of 20 pass in about 3.5 s to 40% less"),
        ("Tests ~~pass~~ fail.", "Tests fail."),
        ("\x1b[31mRed\x1b[0m \x1b]0;title\x07alert\x00\u202e", "Red alert"),
        ("Hello [[volm 0]] [[h@l'oU]] there", "Hello there"),
        ('<speak>Hi <break time="9s"/>there</speak> &lt;audio src="x"/&gt;', "Hi there"),
        ("--output /etc/passwd", "output passwd"),
        ("It’s the users' choice, isn't it?", "It's the users' choice, isn't it?"),
        ("¿Está listo el café? Größe 3/4", "¿Está listo el café? Größe 3/4"),
        ("已修复 `auth.py` 的问题。", "已修复 auth.py 的问题。"),
        ("काम पूरा हो गया।", "काम पूरा हो गया।"),
        ("好 🎉，好 \u0301。", "好，好。"),
        ("--- ***", ""),
    ],
)
def test_speakable(text, said):
    assert speakable(text) == said


@pytest.mark.parametrize(
    ("folder", "said"),
    [
        ("billing", "billing"),
        ("my-web_app.v2", "my web app v2"),
        ("PaymentService.git", "Payment service"),
        ("__init__", "init"),
        ("-rf", "rf"),
        ("api-3f9a1bc7", "api"),
        ("one-two-three-four-five", "one two three four"),
        ("[[volm 0]]\x1b[2Jshop<break>", "shop"),
        ("支付", "支付"),
        ("🎉", ""),
        ("", ""),
    ],
)
def test_spoken_name(folder, said):
    assert spoken_name(folder) == said


def test_the_limit_counts_words_in_any_script():
    assert limit_words("one two, three", 2) == "one two"
    assert limit_words("one two ，three", 2) == "one two"
    assert limit_words("Short enough.") == "Short enough."
    assert limit_words("测试" * 500) == "测试" * 15
    assert len(limit_words("ทดสอบ" * 500)) == 75
    assert len(limit_words("a" * 100_000)) < 400


def test_the_end_of_a_long_code_block_is_not_read_as_prose():
    reply = "Wrote it.\n\n```\n" + "launch the rockets\n" * 5000 + "```\n\nAll tests pass."
    assert speakable(reply) == "Wrote it. All tests pass."


FRAGMENTS = [
    *("**", "`", "```", "[", "](", ")", "[[", "]]", "<b>", "<", "|", "\n", "\n\n", "- ", "# ", "_"),
    *("\x1b[31m", "\x9b", "&#27;", "&lt;", "https://a.example/b", "🎉", "\ud83d", "\ue000", "\\"),
    *(" ", " but ", " not ", ", ", ". ", "?", ": ", " — ", "(", "Fixed the bug", "a/b.c", "测试"),
    *("Run ", "one two three four five six seven ", "After that, ", "failed"),
]
REPLIES = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=6), max_size=50).map("".join)


def assert_clean(line):
    assert not re.search(r"[][<>*_`#|\\{}~&]|\B/|/\B|\A-|\A\s|\s\Z|  ", line)
    assert not [c for c in line if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Co")]
    assert not [c for c in line if unicodedata.category(c) == "So" and c != "°"]


@given(REPLIES)
def test_any_text_comes_out_clean(text):
    for clean in (speakable, spoken_name, request_detail):
        assert_clean(clean(text))


@given(REPLIES, st.sampled_from(["done", "failed", "question"]), st.integers(3, 15))
def test_any_excerpt_is_clean_and_short(text, kind, limit):
    line = excerpt(text, kind, limit)
    assert_clean(line)
    assert len(line.split()) <= limit
    assert count_words(line) <= limit


@pytest.mark.parametrize(
    "unit",
    ["[", "![a](", "*a_", "> ", "- a\n", "`", "a", "a/", "aA1", "password ", "://a:", "but ", "好"],
)
def test_a_huge_reply_built_to_crawl_is_read_only_at_its_ends(unit):
    reply = "Fixed the login bug today.\n\n" + unit * ((16 << 20) // len(unit))
    assert excerpt(reply) == "Fixed the login bug today."
    assert len(speakable(reply)) < 2 * (HEAD_CHARACTERS + TAIL_CHARACTERS)


def test_importing_loads_no_parser_and_no_sdk():
    code = (
        "import sys, thanos_voice.words.excerpt, thanos_voice.llm.translations;"
        "print({'markdown_it', 'openai', 'httpx2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("It returns `true/false`.", "It returns true/false."),
        ("Only switch/input_boolean entities.", "Only switch/input boolean entities."),
        ("Installed `@floating-ui/vue`.", "Installed floating-ui vue."),
        ("It reads `~/.ssh/config`.", "It reads ssh config."),
        ("Edited `web/profile/page.tsx`.", "Edited profile page.tsx."),
        ("Edited `src/index.ts` and `/home/ada/.env`.", "Edited index.ts and env."),
        ("Edited `/mnt/c/users/ada/.env` and `/data/ada/config`.", "Edited env and config."),
        ("Saved in `patients/ada/1042` and `Users/ada`.", "Saved in 1042 and ada."),
        ("It skips `*.tmp` and `**/*.md` files.", "It skips tmp files and md files."),
        (
            "Review `1-8-ui-text.md` in a 2-3-day sprint.",
            "Review 1-8-ui-text.md in a 2 to 3-day sprint.",
        ),
        ("Passed: 18 - 2", "Passed: 18, 2"),
        ("It stores `notes/a.md`, not `a.md`.", "It stores notes a.md, not a.md."),
        ("Moved to `specs/search/spec.md`.", "Moved to search spec.md."),
        ("Mapped `<leader>n`.", "Mapped leader n."),
        ("It uses `var(--card-border)`.", "It uses card-border."),
        ("The width is `min(92px, 32%)`.", "The width is left out."),
        ("The colour was `#020617`.", "The colour was left out."),
        ("Tags v0.3.0..v0.10.0 are in.", "Tags v0.3.0 to v0.10.0 are in."),
        ("Go on to Tier 2/3.", "Go on to Tier 2/3."),
        ("The N+1 loop just... went away.", "The N plus 1 loop just, went away."),
    ],
)
def test_a_shortened_name_still_names_the_same_thing(text, said):
    assert speakable(text) == said


@given(st.text(st.characters(max_codepoint=127)))
def test_the_quick_count_of_ascii_words_agrees_with_the_general_one(text):
    assert count_words(f"{text} é") == count_words(text) + 1
