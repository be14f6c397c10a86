"""A synthetic program: `invent` makes up its `tree`, and a `writer` for each language spells it."""
from collections.abc import Callable, Iterable
from pathlib import Path

from .c import CWriter
from .invent import invent_program
from .nova import NovaWriter
from .rust import RustWriter
from .writer import Writer

WRITERS: dict[str, Callable[[], Writer]] = {'nova': NovaWriter, 'rust': RustWriter, 'c': CWriter}
MODULES_PER_SCALE = 50


def generate(folder: Path, scale: float, languages: Iterable[str], seed: int = 1) -> None:
    """Writes the program into folder/LANGUAGE for each language."""
    modules = invent_program(round(MODULES_PER_SCALE * scale), seed)
    for language in languages:
        for name, text in WRITERS[language]().files(modules).items():
            path = folder / language / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
