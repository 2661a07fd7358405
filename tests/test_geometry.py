import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tcc_keras import maps
from tcc_keras.geometry import Pyramid, box_frame, to_frames, to_local, to_quads
from tcc_keras.reading.ordering import in_reading_order
from tcc_keras.results import Line
from tcc_keras.strips import HALF_GLYPH, HEIGHT, Strip


@st.composite
def frames(draw):
    x, y, width, height = (draw(st.floats(5, 200)) for _ in range(4))
    slope, lean = (draw(st.floats(-0.5, 0.5)) for _ in range(2))
    return np.array([[x, y], [width, slope * width], [lean * height, height]], np.float32)


@given(frames())
def test_frames_survive_every_coding(frame):
    np.testing.assert_allclose(to_frames(to_quads(frame)), frame, atol=1e-3)
    corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]]
    np.testing.assert_allclose(to_local(frame, to_quads(frame)), corners, atol=1e-3)
    points = frame[None, 0] + 3
    decoded = maps.decode_frames(maps.encode_frames(frame[None], points), points)
    np.testing.assert_allclose(decoded[0], frame, atol=1e-2)


@given(frames(), st.integers(1, 6))
def test_a_strip_squares_its_glyphs_and_maps_them_back(frame, count):
    line = np.array([[frame[0] + 2.2 * i * frame[1], *frame[1:]] for i in range(count)])
    strip = Strip.through(line, False, 1.0)
    seen = strip.from_photo(line)
    np.testing.assert_allclose(seen[:, 0, 1], HEIGHT / 2, atol=0.1)
    np.testing.assert_allclose(seen[:, 1:], [HALF_GLYPH * np.eye(2)] * count, atol=0.4)
    np.testing.assert_allclose(strip.to_photo(seen, seen[:, 0, 0].astype(int)), line, atol=0.05)


def test_a_cut_is_pixel_exact():
    pixels = np.random.default_rng(0).integers(0, 255, (30, 30, 3), np.uint8)
    np.testing.assert_array_equal(
        Pyramid(pixels).cut(box_frame(4, 6, 20, 22), 16), pixels[6:22, 4:20]
    )


@given(st.permutations(range(6)))
def test_reading_order_of_a_title_columns_and_a_priced_dish(order):
    boxes = [
        ("ltr", 0, 0, 200, 40),
        ("ttb", 160, 60, 190, 200),
        ("ttb", 110, 60, 140, 160),
        ("ttb", 60, 60, 90, 200),
        ("ltr", 0, 260, 90, 290),
        ("ltr", 150, 260, 200, 290),
    ]
    lines = [
        Line(str(i), 1, direction, tuple(to_quads(box_frame(*box)).tolist()), ())
        for i, (direction, *box) in enumerate(boxes)
    ]
    assert in_reading_order([lines[i] for i in order]) == lines
