"""Fills in the templates of the files that ``new`` and ``init`` write."""

import json
from functools import partial


def render(template: str, **values: object) -> str:
    """The filter ``literal`` quotes a text in the way that Python, JSON and YAML share."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("twinbench.cli"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["literal"] = partial(json.dumps, ensure_ascii=False)
    return templates.get_template(f"{template}.jinja").render(values)
