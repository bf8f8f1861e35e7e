"""One gTTS take: the language as an argument, the text on stdin, MP3 on stdout."""

import sys

BLOCKED_STATUS = 3


def main() -> None:
    from gtts import gTTS, gTTSError

    text = sys.stdin.buffer.read().decode()
    try:
        gTTS(text, lang=sys.argv[1], lang_check=False).write_to_fp(sys.stdout.buffer)
    except gTTSError as error:
        is_blocked = error.rsp is not None and error.rsp.status_code == 429
        sys.exit(BLOCKED_STATUS if is_blocked else 1)


if __name__ == "__main__":
    main()
