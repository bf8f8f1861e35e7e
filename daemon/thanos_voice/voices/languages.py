"""Which engine has a voice for which language."""

from thanos_voice.words.language import base_language, normalised


def _codes(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Names in rhasspy/piper-voices.
PIPER_VOICES = {
    "cs": "cs_CZ-jirka-medium",
    "da": "da_DK-talesyntese-medium",
    "de": "de_DE-thorsten-medium",
    "en": "en_US-john-medium",
    "es": "es_ES-davefx-medium",
    "es-mx": "es_MX-ald-medium",
    "fi": "fi_FI-harri-medium",
    "fr": "fr_FR-tom-medium",
    "hu": "hu_HU-imre-medium",
    "it": "it_IT-paola-medium",
    "nb": "no_NO-talesyntese-medium",
    "nl": "nl_NL-pim-medium",
    "no": "no_NO-talesyntese-medium",
    "pl": "pl_PL-darkman-medium",
    "pt": "pt_BR-faber-medium",
    "ro": "ro_RO-mihai-medium",
    "ru": "ru_RU-dmitri-medium",
    "sv": "sv_SE-nst-medium",
    "tr": "tr_TR-fahrettin-medium",
    "vi": "vi_VN-vais1000-medium",
    "zh": "zh_CN-huayan-medium",
}

# As of espeak-ng 1.51. Japanese is left out: it reads each kanji as "Chinese letter", in English.
ESPEAK = _codes(
    "af am an ar as az ba be bg bn bs ca cs cv cy da de el en en-gb en-us eo es es-419 et eu fa fi "
    "fr fr-be fr-ch ga gd gn gu he hi hr ht hu hy ia id is it ka kk kl kn ko ku ky la lb lt lv mi "
    "mk ml mr ms mt my nb ne nl no om or pa pl pt pt-br qu ro ru sd si sk sl sq sr sv sw ta te th "
    "tk tn tr tt ug uk ur uz vi yue zh"
)

# What macOS is expected to have, until `say` has been asked.
SAY = _codes("ar cs da de el en es fi fr he hi hu id it ja ko nb nl pl pt ro ru sk sv th tr zh")

ELEVENLABS_MULTILINGUAL = _codes(
    "ar bg cs da de el en es fi fil fr hi hr id it ja ko ms nl pl pt ro ru sk sv ta tr uk zh"
)
ELEVENLABS_FLASH = ELEVENLABS_MULTILINGUAL | _codes("hu no vi")

# As of gTTS 2.5.4.
GTTS = {
    code.lower(): code
    for code in _codes(
        "af am ar bg bn bs ca cs cy da de el en es et eu fi fr fr-CA gl gu ha hi hr hu id is it ja "
        "km kn ko la lt lv ml mr ms my ne nl no pa pl pt pt-PT ro ru si sk sq sr su sv sw ta te th "
        "tl tr uk ur vi yue zh-CN zh-TW"
    )
} | {"he": "iw", "jv": "jw", "nb": "no", "zh": "zh-CN"}


def spellings(language: str) -> tuple[str, str]:
    """What to look a language up under, the more exact first."""
    return normalised(language), base_language(language)
