"""The user's calendar: the time zone of the process, and months in English and German."""

from datetime import UTC, date, datetime, time, timedelta, timezone

_MINUTE = timedelta(minutes=1)
_LARGEST_OFFSET = timedelta(hours=18)
_MONTH_NAMES = (
    "january januar jänner",
    "february februar",
    "march märz maerz marz mrz",
    "april",
    "may mai",
    "june juni",
    "july juli",
    "august",
    "september",
    "october oktober",
    "november",
    "december dezember",
)


def month_called(word: str) -> int:
    """By its number, its name, or the beginning of that. ValueError if there is none."""
    if word.isdecimal():
        return int(word)
    for number, names in enumerate(_MONTH_NAMES, start=1):
        if any(name.startswith(word.casefold()) for name in names.split()):
            return number
    raise ValueError("is not a date")


def local_time(epoch: float) -> datetime:
    return datetime.fromtimestamp(epoch, UTC).astimezone()


def to_the_minute(epoch: float) -> str:
    """As every command and page writes a time."""
    return f"{local_time(epoch):%Y-%m-%d %H:%M %Z}"


def midnight(day: date) -> datetime:
    """When that day begins for the user."""
    return zoned(datetime.combine(day, time.min))


def zoned(moment: datetime) -> datetime:
    """A time without a zone is on the user's clock."""
    if moment.tzinfo:
        return moment
    try:
        offset = moment.astimezone().utcoffset() or timedelta()
    except (ValueError, OverflowError, OSError):  # the system knows no zone for that year
        return moment.replace(tzinfo=UTC)
    # Before about 1900 an offset has seconds, which RFC 3339 cannot write.
    return moment.replace(tzinfo=timezone(offset // _MINUTE * _MINUTE))


def storable(moment: datetime) -> datetime:
    """With a zone, and one that Neo4j takes. ValueError if it lies outside the calendar."""
    moment = zoned(moment)
    try:
        universal = moment.astimezone(UTC)
    except OverflowError:
        raise ValueError("is out of range") from None
    offset = moment.utcoffset() or timedelta()
    return universal if abs(offset) > _LARGEST_OFFSET or offset % _MINUTE else moment
