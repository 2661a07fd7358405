import io
import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
from fontTools import subset
from fontTools.ttLib import TTCollection, TTFont

from tcc_keras import InputError, Reader
from tcc_keras.characters import BUNDLED_FONT, VIETNAMESE, load_classes
from tcc_keras.glyphs import atlas, catalogue
from tcc_keras.glyphs.fonts import find_faces
from tcc_keras.glyphs.hands import HANDS
from tcc_keras.glyphs.packing import load_pack, most_different, save_pack
from tcc_keras.synthesis.plain_signs import plain_sign

STROKE_ARCHIVE = "hanzi-writer-data-2.0.1.tgz"
# As in the package: an em of 1024, with y up.
MEDIANS = {
    "一": [[[120, 390], [900, 430]]],
    "上": [[[480, 780], [480, 120]], [[500, 450], [780, 480]], [[110, 70], [920, 110]]],
    "下": [[[120, 660], [900, 720]], [[490, 670], [490, 0]], [[560, 480], [740, 330]]],
}


def write_strokes(folder):
    with tarfile.open(folder / STROKE_ARCHIVE, "w:gz") as archive:
        for name, medians in {**MEDIANS, "package": None}.items():
            content = json.dumps({"medians": medians}).encode()
            member = tarfile.TarInfo(f"package/{name}.json")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


@pytest.fixture(scope="module")
def small_font():
    font, subsetter, file = TTFont(BUNDLED_FONT), subset.Subsetter(), io.BytesIO()
    subsetter.populate(text="國中永鑫驫H. ")
    subsetter.subset(font)
    font.flavor = None
    font.save(file)
    return lambda name="Small", **glyphs: _remapped(
        TTFont(io.BytesIO(file.getvalue())), name, glyphs
    )


def _remapped(font, name, glyphs):
    drawn = dict(font.getBestCmap())
    for table in (table for table in font["cmap"].tables if table.format in (4, 12)):
        table.cmap.update({ord(character): drawn[ord(like)] for character, like in glyphs.items()})
    for record in font["name"].names:
        record.string = name
    return font


def test_class_lists():
    paper, signs = load_classes("paper"), load_classes("signs")
    assert len(paper) == 5028
    assert set(paper) | set("のㄟ滷舖丼焿湾双") <= set(signs)
    assert len(set(VIETNAMESE)) == 134


def test_every_face_of_every_format_is_found_and_damage_is_named(tmp_path, small_font, capsys, cli):
    collection = TTCollection()
    collection.fonts = [small_font("First"), small_font("Second")]
    collection.save(tmp_path / "both.ttc")
    small_font("Third").save(tmp_path / "UPPER.OTF")
    (tmp_path / "broken.ttf").write_bytes(b"\0\1\0\0 not a font")
    cli("read", "nothing.png")  # which directs the log to standard error
    faces = find_faces([tmp_path], system=False)
    assert [face.path.name for face in faces] == [
        "UPPER.OTF",
        "both.ttc",
        "both.ttc",
        BUNDLED_FONT.name,
    ]
    assert "broken.ttf" in capsys.readouterr().err


def test_blanks_dots_and_placeholders_are_dropped(tmp_path, small_font):
    small_font(茶=" ", 麵=".", **dict.fromkeys("甲乙丙丁", "H")).save(tmp_path / "a.otf")
    face = find_faces([tmp_path], system=False)[0]
    inked, _ = atlas.face_glyphs(face, "國茶麵甲乙丙丁水.", 48)
    assert inked.tolist() == [True] + [False] * 7 + [True]


def test_glyphs_are_centred_and_drawn_once(monkeypatch):
    faces = find_faces(system=False)
    first = atlas.build_atlas(faces, "國H", 48)
    assert (first.boxes[:, 0] + first.boxes[:, 2]) / 2 == pytest.approx([0.5, 0.5], abs=0.03)
    monkeypatch.delattr(atlas, "draw_glyphs")
    np.testing.assert_array_equal(atlas.build_atlas(faces, "國H", 48).cells, first.cells)


def test_a_face_lends_the_old_form_of_a_character_that_it_lacks(tmp_path, small_font):
    small_font(眞="鑫").save(tmp_path / "a.otf")
    face = find_faces([tmp_path], system=False)[0]
    assert atlas.face_glyphs(face, "真", 48)[0].tolist() == [True]
    assert atlas.face_glyphs(face, "真眞", 48)[0].tolist() == [False, True]


def test_each_invented_hand_writes_legibly_and_in_its_own_way(tmp_path, reader):
    write_strokes(tmp_path)
    hands = find_faces([tmp_path], system=False, catalogued=True)[:-1]
    drawn = atlas.build_atlas(hands, "一上下國", 48)
    assert (drawn.index >= 0).tolist() == [[True, True, True, False]] * HANDS
    assert len({cell.tobytes() for cell in drawn.cells}) == 3 * HANDS
    read = np.array([reader.read(255 - cell, "character").text for cell in drawn.cells])
    assert (read[drawn.index[:, :3]] == list("一上下")).mean() > 0.95
    np.testing.assert_array_equal(
        atlas.draw_glyphs(hands[1], "下", 48)[0] >> 4, drawn.cells[5] >> 4
    )


def test_a_damaged_stroke_archive_is_skipped(tmp_path):
    (tmp_path / STROKE_ARCHIVE).write_bytes(b"not an archive")
    assert [face.path for face in find_faces([tmp_path], system=False)] == [BUNDLED_FONT]


def test_a_packed_atlas_opens_for_its_own_classes(tmp_path):
    drawn = atlas.build_atlas(find_faces(system=False), "國中H", 48)
    save_pack(drawn, most_different(drawn, 40), tmp_path / "pack")
    np.testing.assert_array_equal(
        load_pack(tmp_path / "pack", "國中H").cells > 0, drawn.cells > 100
    )
    with pytest.raises(InputError, match="another class list"):
        load_pack(tmp_path / "pack", "中國H")


def test_install_uses_the_package_tools_and_copies_only_listed_fonts(cli, monkeypatch):
    commands = []

    def run(command):
        commands.append(command)
        if command[0] == "npm":
            with tarfile.open(Path(command[4], "a.tgz"), "w:gz") as archive:
                for name in ("package/400/PottaOne_400Regular.ttf", "../unlisted.ttf"):
                    archive.addfile(tarfile.TarInfo(name), io.BytesIO())
            write_strokes(Path(command[4]))

    monkeypatch.setattr(catalogue, "_run", run)
    monkeypatch.setattr("shutil.which", lambda tool: tool)
    status, output, _ = cli("fonts", "install")
    assert status == 0
    assert {"apt-get", "install", "fonts-noto-cjk"} <= set(commands[1])
    assert [path.name for path in Path().rglob("*.ttf")] == ["PottaOne_400Regular.ttf"]
    assert [path.name for path in Path().rglob("*.tgz")] == [STROKE_ARCHIVE]
    assert "MantouSans-Regular.ttf" in output


def test_a_character_is_added_from_a_font(cli, monkeypatch, request):
    from tcc_keras.networks.storage import load_network

    monkeypatch.setattr("tcc_keras.glyphs.fonts.SYSTEM", ())
    font = request.path.parent / "data" / "untrained.woff2"  # four glyphs of the bundled OFL face
    crop = plain_sign("麤", font=font).crop((22, 22, 74, 74))
    assert cli("add-characters", "麤", "--output", "more")[0] == 1  # no font has it
    assert cli("add-characters", "麤茶", "--fonts", font, "--output", "more")[0] == 0
    assert Reader().read(crop, "character").text != "麤"
    assert Reader("more").read(crop, "character").text == "麤"
    assert load_network(Path("more"), "recogniser")[1].classes.endswith("麤")
