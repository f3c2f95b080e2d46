"""The text of a PDF, by pages. A child process reads it, since PDFium can hang or crash."""

import json
import re
import subprocess
import sys
import unicodedata
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from importer.errors import Unreadable
from importer.sources.files import Content, HeldBack, read_bytes
from importer.text.secrets import masked
from shared.markdown import escaped

MAX_BYTES = 64 * 2**20
MAX_PAGES = 2_000
MAX_SECONDS = 60
MAX_MEMORY_BYTES = 2 * 2**30
_ENOUGH_CHARS = 2_000_000  # twice what a note may have
_CHILD = (sys.executable, "-P", "-m", "importer.sources.pdf")
_SOFT_HYPHEN = re.compile("[\x02\xad\ufffe]")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def read(file: Path) -> Content:
    data, modified_at = read_bytes(file, MAX_BYTES)
    text = "\f".join(map(_cleaned, _pages_of(data)))
    if not text.strip():
        raise HeldBack("it has no text, like a scan; run OCR on it")
    pages = [f"{escaped(page)}\n\n" if page.strip() else "" for page in masked(text).split("\f")]
    starts = [0, *accumulate(map(len, pages[:-1]))]
    # It has no code, so nothing that looks like code may hide a mark.
    said = re.sub(r"[`~<]", " ", text).replace("\f", "\n")
    return Content(said, modified_at, "".join(pages).rstrip(), starts)


@lru_cache(maxsize=2)  # it is looked at before each of its batches
def _pages_of(data: bytes) -> list[str]:
    try:
        child = subprocess.run(
            _CHILD, input=data, capture_output=True, timeout=MAX_SECONDS, check=True
        )
    except subprocess.TimeoutExpired:
        raise HeldBack(f"reading it takes more than {MAX_SECONDS} seconds") from None
    except subprocess.CalledProcessError:
        raise HeldBack("the PDF reader crashed on it, or ran out of memory") from None
    match json.loads(child.stdout):
        case list(pages):
            return pages
        case str(cause):
            raise HeldBack(cause)
    raise Unreadable("is a broken PDF, or none")  # it may be half written, so its record stays


def _cleaned(page: str) -> str:
    text = _CONTROL.sub(" ", _SOFT_HYPHEN.sub("", page))
    return "\n".join(map(str.strip, unicodedata.normalize("NFC", text).split("\n"))).strip()


def _extract(data: bytes) -> list[str] | str | None:
    """The pages, or why they are held back. None if the file is broken."""
    import pypdfium2  # type: ignore[import-untyped]  # only the child loads it

    locked = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
    try:
        document = pypdfium2.PdfDocument(data)
        if len(document) > MAX_PAGES:
            return f"it has more than {MAX_PAGES:,} pages; split it"
        pages: list[str] = []
        for page in document:
            pages.append(page.get_textpage().get_text_bounded())
            page.close()
            if sum(map(len, pages)) > _ENOUGH_CHARS:
                return "it has too much text; split it"
    except pypdfium2.PdfiumError as error:
        return "it is encrypted" if error.err_code in locked else None
    return pages


if __name__ == "__main__":
    if sys.platform == "linux":  # elsewhere, the limit is refused or not kept
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    json.dump(_extract(sys.stdin.buffer.read()), sys.stdout)
