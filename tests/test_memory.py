import json
import sys

import pytest
from helpers import finished, start_command, start_python
from PIL import Image

from tcc_keras.synthesis.plain_signs import plain_sign

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's /proc")

RESIDENT = """
def megabytes(field):
    return next(int(r.split()[1]) for r in open("/proc/self/status") if field in r) // 1024
"""
PEAK_AT_EXIT = RESIDENT + "import atexit; atexit.register(lambda: print(megabytes('VmHWM')))"


@pytest.mark.parametrize("size", [(9_000, 9_000), (20_000, 20_000)])
def test_too_many_pixels_are_refused_without_being_decoded(tmp_path, size):
    Image.new("1", size).save(tmp_path / "huge.png")  # a whole file, of some kilobytes
    output = finished(start_command("read", tmp_path / "huge.png", before=PEAK_AT_EXIT), 1)
    assert "over the limit of 80,000,000 pixels" in output
    assert int(output.split()[-1]) < 200


@pytest.mark.parametrize(("size", "most"), [((4000, 3000), 400), ((8000, 6000), 700)])
def test_a_large_photo_is_read_in_bounded_memory_and_original_pixels(tmp_path, size, most):
    photo = Image.new("RGB", size, "#9a948a")
    photo.paste(plain_sign("五金百貨", size=300), (size[0] - 2000, size[1] - 1000))
    photo.save(tmp_path / "a.jpg")
    process = start_command("read", tmp_path / "a.jpg", "--format", "json", before=PEAK_AT_EXIT)
    result, peak = finished(process).splitlines()
    (line,) = json.loads(result)["lines"]
    assert line["text"] == "五金百貨"
    assert line["polygon"][0] == pytest.approx([size[0] - 1850, size[1] - 850], abs=40)
    assert int(peak) < most


def test_memory_levels_off_over_a_thousand_photos_of_different_sizes():
    code = """
import random
from tcc_keras import Reader
from tcc_keras.synthesis.plain_signs import plain_sign
reader, rng, sign = Reader(), random.Random(0), plain_sign("阿嬤牛肉麵\\n24H OPEN")
for number in range(1, 1001):
    reader.read(sign.resize((rng.randint(100, 400), rng.randint(60, 200))))
    if number in (300, 1000):
        print(megabytes("VmRSS"))
"""
    early, late = map(int, finished(start_python(RESIDENT + code)).split())
    assert late < early + 10
