import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import font_manager, image

from nwdindex import LimitError
from nwdindex.plot.fonts import families_for
from nwdindex.plot.heatmap import heatmap

VALUES = [[0, 0.4, np.inf], [0.4, 0, np.nan], [np.inf, np.nan, 0.9]]


@pytest.mark.parametrize("format", ["png", "svg"])
def test_bytes_depend_on_the_matrix_alone(format):
    first = heatmap(VALUES, ["a", "b", "c"], format=format)
    with matplotlib.rc_context({"font.size": 30}):
        assert heatmap(VALUES, ["a", "b", "c"], format=format) == first


def test_labels_stay_text():
    svg = heatmap(VALUES, [r"$\nosuch$", "--><script>x</script>", "a\x00b"], format="svg")
    tags = {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(svg).iter()}
    assert "script" not in tags


def test_chinese_labels_are_drawn_with_their_own_glyphs(caplog):
    if not any("CJK" in path for path in font_manager.findSystemFonts()):
        pytest.skip("no Chinese font is installed")
    assert "CJK" in families_for(["中國"])[-1]
    one, other = (image.imread(io.BytesIO(heatmap([[0]], [label]))) for label in "中國")
    assert not np.array_equal(one, other)
    assert not caplog.records


def test_a_character_that_no_font_has_is_reported(caplog):
    families_for(["\U0003134a"])
    assert "no installed font" in caplog.text


def test_a_matrix_too_large_to_see_is_refused():
    with pytest.raises(LimitError, match="2,000"):
        heatmap(np.zeros((1, 2001)), ["a"], ["b"] * 2001)
