"""A number keeps its meaning on the screen and in the ear."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thanos_voice.voices.script import script
from thanos_voice.words.aloud import _MONEY, aloud
from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.sign_names import _NAMES
from thanos_voice.words.speakable import speakable

# As written, as shown (None if the same), and as a person says it.
NUMBERS = [
    ("-$250", "minus $250", "minus two hundred fifty dollars"),
    ("$-3", "minus $3", "minus three dollars"),
    ("−40 ms", "minus 40 ms", "minus forty milliseconds"),
    ("-0.5%", "minus 0.5%", "minus zero point five percent"),
    ("+12%", "plus 12%", "plus twelve percent"),
    ("±2 px", "plus or minus 2 px", "plus or minus two pixels"),
    ("+120/-30 lines", "plus 120, minus 30 lines", "plus one hundred twenty, minus thirty lines"),
    ("10× faster", "10 times faster", "ten times faster"),
    ("`2**20` bytes", "2 to the power of 20 bytes", "two to the power of twenty bytes"),
    ("`60*60` seconds", "60 times 60 seconds", "sixty times sixty seconds"),
    ("Phase I is done", None, "phase one is done"),
    ("√2", "the square root of 2", "the square root of two"),
    ("-∞", "minus infinity", "minus infinity"),
    ("2.5x faster", None, "two point five times faster"),
    ("800×600", "800 by 600", "eight hundred by six hundred"),
    ("₹500", None, "five hundred rupees"),
    ("₩900", None, "nine hundred won"),
    ("₽20", None, "twenty rubles"),
    ("$1", None, "one dollar"),
    ("it quotes $1 and $2", None, "it quotes dollar one and dollar two"),
    ("the quote is $5", None, "the quote is five dollars"),
    ("the shell plan costs $1", None, "the shell plan costs one dollar"),
    ("it is ($250)", "it is $250 in brackets", "it is two hundred fifty dollars in brackets"),
    ("a $5 fee", None, "a five dollar fee"),
    ("$12.50", None, "twelve dollars and fifty cents"),
    ("$0.05", None, "five cents"),
    ("£1.2M", None, "one point two million pounds"),
    ("$3 billion", None, "three billion dollars"),
    ("30 €", None, "thirty euros"),
    ("5,50 €", None, "five euros and fifty cents"),
    ("USD 40", None, "forty dollars"),
    ("$5-$10", "$5 to $10", "five dollars to ten dollars"),
    ("~$20/mo", "about $20 per month", "about twenty dollars per month"),
    ("1.5s", None, "one point five seconds"),
    ("1 s", None, "one second"),
    ("a 30s timeout", None, "a thirty second timeout"),
    ("2m30s", None, "two minutes thirty seconds"),
    ("in 5m", None, "in five minutes"),
    ("512MiB", None, "five hundred twelve megabytes"),
    ("48 kHz", None, "forty eight kilohertz"),
    ("80µs", None, "eighty microseconds"),
    ("-5°C", "minus 5°C", "minus five degrees Celsius"),
    ("5k rows", None, "five thousand rows"),
    ("10–20 ms", "10 to 20 ms", "ten to twenty milliseconds"),
    ("1e-5", None, "one times ten to the minus five"),
    ("Phase II", None, "Phase two"),
    ("Part I", None, "Part one"),
    ("the part I changed", None, "the part I changed"),
    ("Python 3.10", None, "Python three point ten"),
    ("Python 3.11+", "Python 3.11 plus", "Python three point eleven plus"),
    ("v2.10.1", None, "version two point ten point one"),
    ("0.25 s", None, "zero point two five seconds"),
    ("12/25/2026", None, "December twenty fifth, two thousand twenty six"),
    ("25.12.2026", None, "December twenty fifth, two thousand twenty six"),
    ("2026-03-01", None, "March first, two thousand twenty six"),
    ("03/04/2026", None, "three, four, two thousand twenty six"),
    ("due 12/25", None, "due December twenty fifth"),
    ("at 14:05", None, "at fourteen oh five"),
    ("at 9:30am", None, "at nine thirty A-M"),
    ("16:9", None, "sixteen to nine"),
    (
        "100 req/min/user",
        "100 requests per minute per user",
        "one hundred requests per minute per user",
    ),
    ("40 MB/s", "40 MB per second", "forty megabytes per second"),
    ("24/7", None, "twenty-four seven"),
    ("18/20 tests", "18 of 20 tests", "eighteen of twenty tests"),
    ("1/2 the size", "half the size", "half the size"),
    ("401/403", None, "four hundred one, four hundred three"),
    ("`>= 3.11`", "at least 3.11", "at least three point eleven"),
    ("`node<=18`", "node at most 18", "node at most eighteen"),
    ("≥ $5", "at least $5", "at least five dollars"),
    ("<1 GB", "under 1 GB", "under one gigabyte"),
    ("-R$250", "minus R$250", "minus two hundred fifty Brazilian reals"),
    ("-USD 250", "minus USD 250", "minus two hundred fifty dollars"),
    ("\u2011$250", "minus $250", "minus two hundred fifty dollars"),
    ("UTC+2 to UTC-2", "UTC plus 2 to UTC minus 2", "UTC plus two to UTC minus two"),
    ("₹2,50,000", None, "two hundred fifty thousand rupees"),
    ("$5-10k each", "$5 to 10k each", "five to ten thousand dollars each"),
    ("$1.5-2M a year", "$1.5 to 2M a year", "one point five to two million dollars a year"),
    ("$100 to 25 people", None, "one hundred dollars to twenty five people"),
    ("on 3/14 after reviews", None, "on March fourteenth after reviews"),
    (
        "I split it and 30/70 pass",
        "I split it and 30 of 70 pass",
        "I split it and thirty of seventy pass",
    ),
    ("the image took 5m", None, "the image took five minutes"),
    ("it finished in 500s", None, "it finished in five hundred seconds"),
    ("Python 3.9/10", None, "Python three point nine, ten"),
    ("$2T", None, "two trillion dollars"),
    ("HK$500", None, "five hundred Hong Kong dollars"),
    ("a 5m timeout", None, "a five minute timeout"),
    ("a 200s timeout", None, "a two hundred second timeout"),
    ("the timeout from 20m to 45m", None, "the timeout from twenty minutes to forty five minutes"),
    ("the TTL to 300s", None, "the TTL to three hundred seconds"),
    ("512Mi", None, "five hundred twelve megabytes"),
    ("on 3/3 platforms", "on 3 of 3 platforms", "on three of three platforms"),
    ("on 2/3 nodes", "on 2 of 3 nodes", "on two of three nodes"),
    ("on 5/5", None, "on five, five"),
    ("cut it by 2/3", "cut it by two thirds", "cut it by two thirds"),
    ("a 1/2 inch margin", "a half inch margin", "a half inch margin"),
    ("the deadline to 3/15", None, "the deadline to March fifteenth"),
    ("on 4/5 CI runners", "on 4 of 5 CI runners", "on four of five CI runners"),
    ("the launch from 3/15 to 4/20", None, "the launch from March fifteenth to April twentieth"),
    ("from 1h30m to 45m", None, "from one hour thirty minutes to forty five minutes"),
    ("$5MM", None, "five million dollars"),
    ("rated 4.5/5", "rated 4.5 out of 5", "rated four point five out of five"),
    ("the split is 30/70", None, "the split is thirty, seventy"),
    ("9 calls/15 minutes", "9 calls per 15 minutes", "nine calls per fifteen minutes"),
    ("4.5:1", None, "four point five to one"),
    ("10⁻⁶", "10 to the power of minus 6", "ten to the power of minus six"),
    ("n^2", "n to the power of 2", "n to the power of two"),
    ("0xFF", None, "hex F-F"),
    ("phase IV", None, "phase four"),
    ("`python:3.12`", "python 3.12", "python three point twelve"),
    ("`node:20`", "node 20", "node twenty"),
    ("10.0.4.0/22", "10.0.4.0/22", "ten dot zero dot four dot zero slash twenty-two"),
    ("localhost:4000", "localhost 4000", "localhost four thousand"),
    ("`app.py:12`", "app.py", "app.py"),
    ("`Makefile:12`", "Makefile", "Makefile"),
    ("10_000_000", "10,000,000", "ten million"),
    ("$80-120k by us", "$80 to 120k by us", "eighty to one hundred twenty thousand dollars by us"),
    ("$5 Million", None, "five million dollars"),
    ("$2b", None, "two billion dollars"),
    ("₹5 lakh", None, "five lakh rupees"),
    ("Rs. 500", None, "five hundred rupees"),
    ("€1.000", None, "one thousand euros"),
    ("€1.659", None, "one point six five nine euros"),
    ("CHF 1'250", None, "one thousand two hundred fifty Swiss francs"),
    ("-MXN 200", "minus MXN 200", "minus two hundred Mexican pesos"),
    ("MXN $200", None, "two hundred Mexican pesos"),
    ("5€/user/month", "5€ per user per month", "five euros per user per month"),
    ("5 GB/team/month", "5 GB per team per month", "five gigabytes per team per month"),
    ("9 req/min/org", "9 requests per minute per org", "nine requests per minute per org"),
    ("100/15min", "100 per 15min", "one hundred per fifteen minutes"),
    ("64kb/s", "64kb per second", "sixty four kilobits per second"),
    ("ports 80/81", None, "ports eighty, eighty one"),
    ("Node 18/20", None, "Node eighteen, twenty"),
    ("on Node 8/9 pass", "on Node 8 of 9 pass", "on Node eight of nine pass"),
    ("408/504", None, "four hundred eight, five hundred four"),
    ("set to 50/50", None, "set to fifty, fifty"),
    ("the release to 1/15", None, "the release to January fifteenth"),
    ("from 11/1 to 11/15", None, "from eleven, one to November fifteenth"),
    ("from 3/5 to 4/5", "from 3 of 5 to 4 of 5", "from three of five to four of five"),
    ("03/2027", None, "March two thousand twenty seven"),
    ("2026-11", None, "November two thousand twenty six"),
    ("Jan 5 at 00:00 UTC", None, "January fifth at midnight UTC"),
    ("UTC-08:00", "UTC minus 08:00", "UTC minus eight"),
    ("1 1/2 hours", "1 and a half hours", "one and a half hours"),
    ("250us and 6mo", None, "two hundred fifty microseconds and six months"),
    ("80x60px", None, "eighty by sixty pixels"),
    ("startup is 400s", None, "startup is four hundred seconds"),
    ("Milestone IV", None, "Milestone four"),
    ("-Infinity", "minus Infinity", "minus Infinity"),
    ("`n-1` to `n+1`", "n minus 1 to n plus 1", "n minus one to n plus one"),
    ("length - 1 to 0", "length minus 1 to 0", "length minus one to zero"),
    ("`page*size`", "page times size", "page times size"),
    ("`width/2`", "width divided by 2", "width divided by two"),
    ("end<start", "end less than start", "end less than start"),
    ("status <> 'done'", "status is not done", "status is not done"),
    ("only 12/2000", "only 12 of 2000", "only twelve of two thousand"),
    ("412/500 pass", "412 of 500 pass", "four hundred twelve of five hundred pass"),
    ("macOS 4/7 are green", "macOS 4 of 7 are green", "macOS four of seven are green"),
    ("8/50 to 50/50", "8 of 50 to 50 of 50", "eight of fifty to fifty of fifty"),
    ("the release is 3/5", "the release is 3 of 5", "the release is three of five"),
    ("expires 12/2027", None, "expires December two thousand twenty seven"),
    ("after 30m of sleep", None, "after thirty minutes of sleep"),
    ("2 * 3 * 4 * 5", *["2 times 3 times 4 times 5"] * 2),
    ("from == to ===", *["from double equals to triple equals"] * 2),
    ("~> 5.1", "about 5.1", "about five point one"),
    ("20 m²", None, "twenty square meters"),
    ("50 Ω", None, "fifty ohms"),
    ("O(n²)", "O of n squared", "O of n squared"),
    ("the café's -$5", "the café's minus $5", "the café's minus five dollars"),
]


@pytest.mark.parametrize(("written", "shown", "said"), NUMBERS)
def test_a_number_is_shown_readably_and_said_as_a_person_would(written, shown, said, phonemes):
    line = speakable(f"Now {written} here")
    assert line == f"Now {shown or written} here"
    assert phonemes(script(line, "en")) == phonemes(f"Now {said} here")


@pytest.mark.parametrize(
    "text",
    [
        *("returns 404s", "step 3d", "a 3d view", "5m rows", "UTF-8", "web app v2", "the 1990s"),
        *("the memory limit from 256m to 512m", "the request from 100m to 250m", "in 3d mode"),
        *("a radius of 200m", "the retries for 500s", "from 500s to 400s", "a timeout gives 500s"),
        *("the memory limit to 512M", "a random IV for each", "the VI keybindings"),
        *("the image to 300M", "the iPhone 5s", "ports 80,81,443", "about 10m in real time"),
        *("4c and 4d", "within 50m of the store", "the 401k plan", "size-4", "all 3 us did"),
        *("500 SGD steps", "this Sprint I fixed it", "the startup 500s"),
    ],
)
def test_what_only_looks_like_a_measure_is_left_alone(text):
    assert script(speakable(text), "en") == text


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("It shows shops within 500m.", None),
        ("It records a point every 10m of movement.", None),
        ("The limit is 100m and the timeout 60s.", "The limit is 100m and the timeout 60 seconds."),
        ("The timeout is 60s and the limit 100m.", "The timeout is 60 seconds and the limit 100m."),
        ("It fires within 5m.", "It fires within 5 minutes."),
        ("The map cache expires after 120m.", "The map cache expires after 120 minutes."),
        ("The timeout of CI and the job is 5m.", "The timeout of CI and the job is 5 minutes."),
        ("Lifetime downloads reached 2m.", None),
        ("The 3D scene has 2M triangles.", "The 3D scene has 2 million triangles."),
        ("The 304s skip the body.", None),
        ("It took 304s.", "It took 304 seconds."),
        ("Cut it from 413s to 304s.", "Cut it from 413 seconds to 304 seconds."),
        ("The mask is all 1s.", None),
        ("Removed all 1s sleeps.", "Removed all 1 second sleeps."),
        ("The embedding is now 768d.", None),
        ("The signal is -82dBm.", "The signal is minus 82dBm."),
        ("The export has 10k+ rows.", "The export has 10 thousand plus rows."),
        ("The limit is 2^31-1.", "The limit is 2 to the power of 31 minus 1."),
        ("Set maxRows:10,000 there.", "Set max rows 10,000 there."),
        ("Settlement is T+1.", "Settlement is T plus 1."),
        ("It runs Dec 20 - Jan 3.", "It runs December 20th to January 3rd."),
        ("The offset is -08:00.", "The offset is minus 8."),
        ("Set min/max replicas to 2/10.", "Set min max replicas to 2, 10."),
        ("The hit ratio from 10:30 was 92%.", "The hit ratio from 10 30 was 92%."),
        ("The pass cutoff is 12/20.", "The pass cutoff is 12 of 20."),
        ("The 8/8 snapshot test passes.", "The 8 of 8 snapshot test passes."),
        ("Added 1W, 1M and 1Y ranges.", None),
        ("Set the lifetime to 500s.", "Set the lifetime to 500 seconds."),
        ("Set the ratio to 16:10.", "Set the ratio to 16 to 10."),
        ("Deleted 1 250 000 rows.", "Deleted 1,250,000 rows."),
        ("It is 1E-6.", "It is 1 times 10 to the minus 6."),
        ("Delete the 12/14 backup?", "Delete the December 14th backup?"),
        ("Scheduled the migration for 2/14.", "Scheduled the migration for February 14th."),
        ("The trial ends 1/31.", "The trial ends January 31st."),
        ("It starts 3/14 workers.", "It starts 3 of 14 workers."),
        ("Fixed the 3/14 deploy scripts.", "Fixed the 3 of 14 deploy scripts."),
        ("It stops when tries > LIMIT.", "It stops when tries greater than LIMIT."),
        ("It fires if count>limit.", "It fires if count greater than limit."),
        ("Add it under Secrets > NPM_TOKEN.", "Add it under Secrets, NPM token."),
        ("It fails when opening File > Save.", "It fails when opening File, Save."),
        ("It waits 2^n seconds.", "It waits 2 to the power of n seconds."),
        ("It holds 1<<20 bytes.", "It holds 1 shifted left by 20 bytes."),
        ("It is 100 - 15 = 85.", "It is 100 minus 15 equals 85."),
        ("Reset it to HEAD^.", "Reset it to HEAD caret."),
        ("Reset it to `HEAD~2`.", "Reset it to HEAD tilde 2."),
    ],
)
def test_a_number_or_sign_is_read_by_the_words_around_it(written, said):
    assert aloud(speakable(written)) == (said or written)


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("Set the cap to 2 * (n + 1) workers.", ""),
        ("Set the pool size to (2 * cores) + 1.", "Set the pool size."),
        ("Changed the offset to (page - 1) * size.", "Changed the offset."),
        ("Fixed auth (login + signup) + 3 tests.", "Fixed auth and 3 tests."),
        ("The tensor shape is now (32, 3, 224).", "The tensor shape is now, 32, 3, 224."),
        ("Growth was (12%) this year.", "Growth was 12% in brackets this year."),
        ("Fixed the null check at `src/parser.ts:120:15`.", "Fixed the null check."),
        ("Fixed the null check at `src/auth.py:42,58`.", "Fixed the null check."),
        ("Fixed the null check in `src/auth.py:42,58`.", "Fixed the null check in auth.py."),
    ],
)
def test_a_formula_a_value_or_a_place_in_a_file_is_said_whole_or_not_at_all(reply, line):
    assert (excerpt(reply, "done") or "") == line


@pytest.mark.parametrize("name", ["!isAdmin", "!admin", "!user.isAdmin", "`-admin_since`"])
def test_a_negated_name_is_not_said_without_its_sign(name):
    assert "admin" not in speakable(f"I added a guard, so {name} users are blocked.").lower()


@pytest.mark.parametrize("schedule", ["*/5 * * * *", "0 9 * * 1-5"])
def test_a_schedule_is_not_said_as_a_number(schedule):
    assert speakable(f"I set the cron to {schedule} today.") == "I set the cron today."


@pytest.mark.parametrize("sign", [sign for sign in _MONEY if sign != "¢"])
def test_a_debt_keeps_its_minus_in_every_currency(sign):
    written = f"Now -{sign}{' ' * sign[-1].isalpha()}200"
    assert aloud(speakable(written)).startswith("Now minus 200 ")


@pytest.mark.parametrize(
    ("language", "written", "shown", "said"),
    [
        ("de", "Größe: -5 € und >= 3", "Größe: −5 € und ≥ 3", "Größe: minus 5 € und mindestens 3"),
        ("fr", "Durée <5 ms", None, "Durée moins de 5 ms"),
        ("fr", "Durée: 10 -> 500", "Durée: 10 → 500", "Durée: 10 à 500"),
        ("es", "Está a ~9 y 3× más", "Está a ≈9 y 3× más", "Está a cerca de 9 y 3 veces más"),
        ("pt-BR", "Está em 800×600", None, "Está em 800 por 600"),
        ("ru", "Сейчас > -5", "Сейчас > −5", "Сейчас больше минус 5"),
        ("zh", "默认值改为-1", "默认值改为−1", "默认值改为 负 1"),
        ("zh", "从3月-5月", None, "从3月-5月"),
        ("el", "Τώρα <5", None, "Τώρα under 5"),
        ("en", "Café latency <5", None, "Café latency under 5"),
        ("de", "Größe <> 5", "Größe, 5", "Größe, 5"),
        ("de", "Öffne Datei > Neu", "Öffne Datei Neu", "Öffne Datei Neu"),
    ],
)
def test_another_language_shows_a_sign_and_says_its_own_word(language, written, shown, said):
    line = speakable(written)
    assert (line, script(line, language)) == (shown or written, said)


@pytest.mark.parametrize("language", sorted({*_NAMES, "el"} - {"ja"}))  # eSpeak has no Japanese.
def test_no_two_signs_before_a_number_sound_alike(language, phonemizer):
    voice = {"zh": "cmn", "no": "nb"}.get(language, language)
    lines = [script(f"{sign}5", language) for sign in ["", *"<>≤≥≈−→"]]
    assert len({str(phonemizer.phonemize(voice, line)) for line in lines}) == len(lines)


@pytest.mark.parametrize(
    ("rare", "usual"),
    [
        *(("85℃", "85°C"), ("90％", "90%"), ("＄5", "$5"), ("－5", "-5"), ("➖5", "-5")),
        *(("5 ㎏", "5 kg"), ("⩾ 9", ">= 9"), ("≦ 9", "<= 9"), ("＜9", "<9"), ("≪ 9", "< 9")),
        *(("∼9", "~9"), ("3～5", "3-5"), ("3~5", "3-5"), ("5 ➡️ 9", "5 → 9"), ("3✕", "3×")),
        *(("▼40%", "↓40%"), ("⬆️ 4.5%", "↑ 4.5%")),
    ],
)
@pytest.mark.parametrize("sentence", ["It is now {} here.", "现在是 {} 了。"])
def test_a_rarer_form_of_a_sign_is_said_as_the_usual_one(sentence, rare, usual):
    assert speakable(sentence.format(rare)) == speakable(sentence.format(usual))


@pytest.mark.parametrize("mark", ["➡️", "➖", "▼"])
def test_an_ornament_before_a_count_is_no_sign(mark):
    assert speakable(f"{mark} 3 files were removed.") == "3 files were removed."


def test_a_cross_before_a_count_is_named_and_does_not_multiply():
    assert speakable("✖️ 3 files were removed.") == "cross mark, 3 files were removed."


@pytest.mark.parametrize(
    ("written", "said"),
    [
        (">90% of calls hit it.", "over 90% of calls hit it."),
        (">= 3 workers run.", "at least 3 workers run."),
        ("- > $5 is due.", "over $5 is due."),
        ("1. >=3 workers run.", "at least 3 workers run."),
        ("> 3 tests failed.", "3 tests failed."),
        (">1. Open the file.", "Open the file."),
    ],
)
def test_a_comparison_that_opens_a_line_is_told_from_a_quotation(written, said):
    assert speakable(written) == said


PIECES = [*"0159$€₿-−+/.,:xvsmh%×<= ", "12", "2026", "00", "II", "Part ", "am", "on ", "²", "٣"]


@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
def test_any_run_of_digits_and_signs_can_be_said(text):
    assert script(speakable(f"Now {text}"), "en").startswith("Now")
