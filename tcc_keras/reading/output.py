"""A result as text, JSON or CSV."""

import csv
import io
import json

from tcc_keras.results import Result

# Without the byte order mark, Excel takes UTF-8 for the local code page.
CSV_HEADER = "\ufeffimage,page,line,text,confidence,direction,polygon\n"


def as_text(result: Result, named: bool) -> str:
    page = f", page {result.page}" if result.page else ""
    heading = [f"==> {result.image}{page} <=="] if named or page else []
    return "".join(f"{row}\n" for row in heading + [line.text for line in result.lines])


def as_json(result: Result, candidates: bool = False) -> str:
    return json.dumps(result.to_dict(candidates), ensure_ascii=False) + "\n"


def as_csv(result: Result) -> str:
    rows = io.StringIO()
    csv.writer(rows, lineterminator="\n").writerows(
        (
            _inert(result.image or ""),
            result.page or 1,
            number,
            _inert(line.text),
            line.confidence,
            line.direction,
            json.dumps(line.polygon),
        )
        for number, line in enumerate(result.lines, 1)
    )
    return rows.getvalue()


def _inert(cell: str) -> str:
    """Keep a spreadsheet from taking text for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
