"""Files that a command makes, such as a chart. Each replaces only an earlier one of its kind."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from houserule import Error

_HEAD = 4096  # bytes, in which a file's signature stands


def replaceable(path: Path, kind: str, signature: str) -> bytes | None:
    """What is at the path, for `replace_files`. It is an error if houserule did not make it."""
    try:
        if not path.exists():
            return None
        if path.is_file():
            with path.open("rb") as file:
                # An empty file holds nothing to lose, and is how scripts reserve a name.
                if not (head := file.read(_HEAD)) or signature.encode() in head:
                    return head + file.read()
    except OSError as error:
        raise Error(f"Cannot replace {path}: {error.strerror}.") from None
    raise Error(
        f"{path} already exists, and is not a {kind} that houserule made.",
        hint="It was left as it is. Choose another name, or delete that file first.",
    )


@contextmanager
def web_extra(user: str, extra: str = "web") -> Iterator[None]:
    """Put around the imports that only that extra can satisfy."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise Error(
            f"{user} needs the `{extra}` extra of houserule, and `{error.name}` is not installed.",
            hint=f'Run `pip install "houserule[{extra}]"`.',
        ) from None
