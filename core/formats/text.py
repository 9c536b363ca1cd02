"""The characters that may go into a file that other programs open."""

import re

_LAST_OF_PLANES = "".join(chr(plane << 16 | last) for plane in range(17) for last in (0xFFFE, 0xFFFF))
_NOT_TEXT = re.compile(rf"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef{_LAST_OF_PLANES}]")


def storable(text: str) -> str:
    """Return text without control characters, lone surrogates and noncharacters. Tabs and line ends stay.

    These include all that XML 1.0 forbids (section 2.2) and all that UTF-8 cannot hold. They come with pasted text,
    and with file names in another encoding.
    """
    return _NOT_TEXT.sub("", text)
