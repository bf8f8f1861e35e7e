"""The first letter of words that move to the start of a line, or away from it."""

from thanos_voice.words.patterns import deferred

_CAPITALISED_WORD = deferred(r"[A-Z][a-z']+\b(?!\.\w)|A(?= [a-z])")
# Most rare words that open an item are no names, so these are listed. "Go" and "Express" are verbs.
_NAMES = frozenset(
    """Amazon Android Angular Ansible Anthropic Apache Apple Azure Chrome Chromium Claude Cloudflare
    Codex Copilot Debian Deno Discord Django Docker English Fedora Figma Firebase Firefox Flask
    French Gemini German Git Google Gradle Grafana Heroku Java Jenkins Jest Jira Kafka Kotlin
    Kubernetes Laravel Linux Mac Maven Microsoft Netlify Nginx Playwright Postgres Prisma Prometheus
    Python Rails React Redis Ruby Rust Safari Sentry Slack Spanish Stripe Supabase Svelte Swagger
    Swift Tailwind Terraform Ubuntu Unicode Vercel Vite Vitest Vue Windows Xcode""".split()
)


def capitalised(line: str) -> str:
    return line[:1].upper() + line[1:]


def in_lower_case(item: str) -> str:
    """Unless it starts with a file's name, an acronym or a well-known name."""
    first = _CAPITALISED_WORD.match(item)
    is_plain = first and first[0].removesuffix("'s") not in _NAMES
    return item[0].lower() + item[1:] if is_plain else item
