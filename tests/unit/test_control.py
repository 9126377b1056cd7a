from hypothesis import given, settings
from hypothesis import strategies as st

from deskbrid.control.arranging import pair_up
from deskbrid.control.paste import shortcut_of
from deskbrid.control.tiling import tile_frame
from deskbrid.protocol.geometry import edges, rect

places, sizes = st.integers(-4000, 4000), st.integers(200, 4001)


@settings(derandomize=True, database=None)
@given(st.builds(rect, places, places, sizes, sizes), st.integers(0, 40))
def test_opposite_corners_fill_the_area_with_equal_gaps(area, gap):
    first, last = (
        edges(tile_frame(area, name, gap, area)) for name in ("top_left", "bottom_right")
    )
    left, top, right, bottom = edges(area)
    assert first[:2] == (left + gap, top + gap)
    assert last[:2] == (first[2] + gap, first[3] + gap)
    assert last[2:] == (right - gap, bottom - gap)
    assert abs((first[2] - first[0]) - (last[2] - last[0])) <= 1


def test_terminals_have_their_own_paste_shortcut():
    terminals = ("Gnome-terminal", "org.kde.konsole", "foot", "org.wezfurlong.wezterm", "Alacritty")
    assert {"+".join(shortcut_of(name)[1]) for name in terminals} == {"ctrl+shift+v"}
    assert {"+".join(shortcut_of(name)[1]) for name in ("Mattermost", "steam", "")} == {"ctrl+v"}


def test_saved_windows_pair_by_place_then_title_then_words():
    def window(title, x, app_id="editor"):
        place = {"x": x, "y": 0, "width": 9, "height": 9}
        return {"id": f"{app_id} {title} {x}", "app_id": app_id, "title": title, "geometry": place}

    saved = [window("a b", 1), window("same", 2), window("same", 3), window("gone", 4)]
    present = [window("same", 3), window("gone", 4, "other"), window("same", 7), window("b c", 8)]
    assert pair_up(saved, present) == {0: present[3], 1: present[2], 2: present[0]}
