"""Every way in which providers say when to come back, read as seconds from now."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, time, timedelta
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo

from gateway.providers.classify.replies import ProviderError

_UNITS = {"ms": 0.001, "millisecond": 0.001, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60}
_UNITS |= {"minute": 60, "h": 3600, "hr": 3600, "hour": 3600, "d": 86_400, "day": 86_400}
_NUMBER = r"[0-9]{1,16}(?:\.[0-9]{1,16})?"
_AMOUNT = rf"({_NUMBER}) ?({'|'.join(sorted(_UNITS, key=len, reverse=True))})s?(?![a-z])"
_DURATION = rf"(?:{_AMOUNT}(?:,? and |,? )?){{1,4}}"
_COME_BACK = r"\b(?:again|retry|retrying|resets?|wait|available|replenished)\b[^0-9\n]{0,20}"
_SPOKEN_DURATION = re.compile(rf"{_COME_BACK}({_DURATION})")
_SPOKEN_COUNTDOWN = re.compile(rf"{_COME_BACK}(?<= in )([0-9]{{1,2}}):([0-9]{{2}}):([0-9]{{2}})")
_SPOKEN_MOMENT = re.compile(
    r"\b(?:again|retry|resets?|regain|until)\b[^0-9\n]{0,30}([0-9]{4}-[0-9]{2}-[0-9]{2})"
    r"(?:(?: at |[ t])([0-9]{2}:[0-9]{2}(?::[0-9]{2})?)(?:\.[0-9]+)?([+-][0-9]{2}:[0-9]{2})?)?"
)
_QUOTED_RESET = re.compile(rf"ratelimit-reset\W{{1,6}}({_NUMBER})")
_PACIFIC = ZoneInfo("America/Los_Angeles")
# A number this large is a point in time, not a span.
_EPOCH_SECONDS_FROM = 1e9
_EPOCH_MILLISECONDS_FROM = 1e11


def _duration(text: str) -> float:
    return sum(float(number) * _UNITS[unit] for number, unit in re.findall(_AMOUNT, text))


def _moment(text: str) -> float | None:
    parsers: tuple[Callable[[str], datetime], ...] = (datetime.fromisoformat, parsedate_to_datetime)
    for parse in parsers:
        try:
            moment = parse(text.upper())
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError):
            continue
    return None


def seconds_until(text: str | None, now: float) -> float | None:
    """Read seconds, a duration, an epoch time or a date. A time already past tells nothing."""
    text = (text or "").strip().lower()
    if re.fullmatch(_DURATION, text):
        return _duration(text)
    if not re.fullmatch(_NUMBER, text):
        moment = _moment(text)
    elif (number := float(text)) < _EPOCH_SECONDS_FROM:
        return number
    else:
        moment = number / 1000 if number >= _EPOCH_MILLISECONDS_FROM else number
    return moment - now if moment is not None and moment > now else None


def _next_pacific_midnight(error: ProviderError, now: float) -> float | None:
    """Google's day quotas end then, whatever delay the reply suggests."""
    if not any(key == "quotaid" and "PerDay" in value for key, value in error.fields):
        return None
    tomorrow = datetime.fromtimestamp(now, _PACIFIC).date() + timedelta(days=1)
    return datetime.combine(tomorrow, time(), _PACIFIC).timestamp() - now


def _latest_reset(fields: Mapping[str, str], remaining: str | None, now: float) -> float | None:
    """The last reset among the limits that have this much `remaining`."""
    waits = (
        seconds_until(value, now)
        for name, value in fields.items()
        if re.search("rate-?limit.*reset", name)
        and fields.get(name.replace("reset", "remaining")) == remaining
    )
    return max((wait for wait in waits if wait is not None), default=None)


def _spoken(text: str, now: float) -> float | None:
    if duration := _SPOKEN_DURATION.search(text):
        return _duration(duration[1])
    if countdown := _SPOKEN_COUNTDOWN.search(text):
        return _duration("{}h{}m{}s".format(*countdown.groups()))
    if moment := _SPOKEN_MOMENT.search(text):
        return seconds_until(f"{moment[1]}T{moment[2] or '00:00'}{moment[3] or ''}", now)
    reset = _QUOTED_RESET.search(text)
    return seconds_until(reset[1], now) if reset else None


def named_wait(error: ProviderError, headers: Mapping[str, str], now: float) -> float | None:
    """The wait that a reply names, from the most to the least reliable place."""
    # The provider's clock may differ from ours, and its absolute times are meant by its own.
    sent = _moment(headers.get("date", ""))
    now = (
        sent if sent is not None and _EPOCH_SECONDS_FROM < sent < _EPOCH_MILLISECONDS_FROM else now
    )
    fields = {**dict(error.fields), **headers}
    candidates = (
        _next_pacific_midnight(error, now),
        seconds_until(f"{fields.get('retry-after-ms')}ms", now),
        seconds_until(fields.get("retry-after"), now),
        seconds_until(fields.get("retry_after") or fields.get("retry_after_seconds"), now),
        seconds_until(fields.get("retrydelay"), now),
        _latest_reset(fields, "0", now),
        _spoken(error.text, now),
        _latest_reset(fields, None, now),
    )
    return next((wait for wait in candidates if wait is not None), None)
