"""The report: one HTML file with its data, styles and scripts inside, so that it works offline."""

import html
from dataclasses import dataclass, field
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from lda_conj.support.files import PathLike, replacing


@dataclass(frozen=True)
class Report:
    """The page, as `html`. In a notebook it shows itself, unless it was written to `path`."""

    html: str = field(repr=False)
    path: PathLike | None = None

    def _repr_html_(self) -> str | None:
        if self.path is not None:
            return None
        style = "width:100%;height:760px;border:1px solid #ccc"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def make_report(path: PathLike | None, **content: Any) -> Report:
    """Fill page.html with `content`, and write the page unless `path` is None."""
    templates = Environment(loader=PackageLoader(__name__, ""), autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "allow_nan": False, "separators": (",", ":")}
    page = templates.get_template("page.html").render(**content)
    if path is not None:
        with replacing(path) as temporary:
            temporary.write_text(page, encoding="utf-8", errors="replace")
    return Report(page, path)
