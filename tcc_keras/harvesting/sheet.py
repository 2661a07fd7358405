"""An HTML sheet of a harvest's crops, by label."""

from html import escape
from pathlib import Path
from urllib.parse import quote

from tcc_keras.files import replacing

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Harvested crops</title>
<style>body{font:15px system-ui,sans-serif;margin:2rem}th{font-size:2rem;padding-right:1rem}
img{width:48px;height:48px;margin:1px}</style><h1>Harvested crops</h1>
<p>These are model-labelled. To drop a crop, delete its file. To correct one, move it to the
folder of the right character. Point at a crop for its path.</p><table lang="zh-Hant">"""


def write_sheet(harvest: Path, crops: Path) -> Path:
    def picture(crop: Path) -> str:
        path = crop.relative_to(harvest).as_posix()
        return f'<img loading="lazy" alt="" src="{quote(path)}" title="{escape(path)}">'

    groups = [sorted(folder.glob("*.png")) for folder in sorted(crops.glob("?"))]
    rows = [
        f"<tr><th>{escape(group[0].parent.name)}<td>{''.join(map(picture, group))}"
        for group in sorted(filter(None, groups), key=len, reverse=True)
    ]
    with replacing(sheet := harvest / "sheet.html") as scratch:
        scratch.write_text("\n".join([_HEAD, *rows, "</table>"]), encoding="utf-8")
    return sheet
