"""The set-up that every figure shares: one style, fonts for many scripts, and no use of pyplot's global state."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager, rcsetup
from matplotlib.figure import Figure

from lda_conj.support.files import PathLike, replacing
from lda_conj.support.text import one_line

# Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")

# matplotlib takes each character from the first of these fonts that has it.
_FONTS = (
    *("DejaVu Sans", "Noto Sans CJK KR", "Noto Sans CJK JP", "Noto Sans KR", "NanumGothic"),
    *("Malgun Gothic", "Microsoft YaHei", "Nirmala UI", "Apple SD Gothic Neo", "AppleGothic", "Arial Unicode MS"),
    *("Noto Sans Devanagari", "Noto Sans Thai"),
)


class PaperFigure(Figure):
    """A figure that keeps its style whenever it is drawn, and shows itself in a notebook."""

    def draw(self, renderer: Any) -> None:
        with matplotlib.rc_context(_style()):  # Ticks are made as late as this.
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(_style()):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


@contextmanager
def paper_figure(width: float, height: float) -> Iterator[Figure]:
    """Yield an empty figure, sized in inches. Whatever the block draws on it takes the package's style."""
    with matplotlib.rc_context(_style()):
        yield PaperFigure(figsize=(width, height), layout="constrained")


def literal(text: object) -> str:
    """Return a label that matplotlib shows as it is. Use it on users' words: two dollar signs would start a formula."""
    return one_line(str(text)).replace("$", r"\$")


def save_figure(figure: Figure, path: PathLike | None) -> Figure:
    """Write `figure` in the format that the suffix of `path` names, unless `path` is None, and return it."""
    if path is not None:
        with replacing(path) as temporary, temporary.open("wb") as file:
            figure.savefig(file, format=temporary.suffix[1:], dpi=200)
    return figure


@cache
def _style() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    return {
        "font.family": [name for name in _FONTS if name in installed],
        "font.size": 9,
        "pdf.fonttype": 42,  # Many journals refuse the default, Type 3.
        "ps.fonttype": 42,
        "text.usetex": False,
        "text.parse_math": True,
        "axes.prop_cycle": rcsetup.cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 10,
        "axes.titlelocation": "left",
        "legend.frameon": False,
    }
