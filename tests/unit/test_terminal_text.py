"""Terminal output as text and as a screen, whatever a program sends and however it is cut."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskbrid.host.terminal.output import KEPT_BYTES, Cursor, Output, Search
from deskbrid.host.terminal.screen import Screen

PIECES = [
    *("a", "bc", "€", "😀", "\r", "\n", "\r\n", "\t", "\x07"),
    *("\x1b[1;31m", "\x1b[?2004l", "\x1b(B", "\x1b=", "\x1b]0;t€\x07", "\x1bP+q54\x1b\\"),
]
streams = st.lists(st.sampled_from(PIECES), max_size=20).map(lambda parts: "".join(parts).encode())


def text_of(*chunks):
    output = Output()
    cursor, text = Cursor(output), ""
    for chunk in chunks:
        output.append(chunk)
        text += cursor.consume(cursor.peek())
    return text


@pytest.mark.parametrize(
    ("sent", "text"),
    [
        (b"a\r\nb\r\r\n", "a\nb\n"),
        (b"ls\r\n\x1b[?2004l\rfile\r\n", "ls\nfile\n"),
        (b"10%\r20%\r\x1b[K\n", "10%\n20%\n"),
        (b"cax\b \bt", "cat"),
        (b"caxy\b\x1b[K\b\x1b[Kt", "cat"),
        (b">>> 6\x1b[5D>>> 6*7\x1b[7D\n\r42", ">>> 6*7\n42"),
        (b"kept\r\n\x1b[999Dnew\x1b\x01", "kept\nnew"),
        (b"\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\", "link"),
        (b"\x1b]never ended\nnext", "\nnext"),
        (b"caf\xe9 \0!", "caf\ufffd !"),
    ],
)
def test_plain_text(sent, text):
    assert text_of(sent) == text


@settings(deadline=None)
@given(streams)
def test_text_does_not_depend_on_how_the_stream_is_cut(data):
    assert text_of(*(bytes([byte]) for byte in data)) == text_of(data)


@settings(deadline=None)
@given(streams, st.sampled_from(["a", "bc", "€😀", "a\n", "\tb"]))
def test_a_search_stops_at_the_end_of_the_first_match(data, wanted):
    output = Output()
    output.append(data)
    end = Search(Cursor(output), wanted, "", raw=False).end_of_match()
    before, found, _ = text_of(data).partition(wanted)
    assert (end is not None) == bool(found)
    if found:
        assert text_of(data[:end]).startswith(before + found)
        assert wanted not in text_of(data[: end - 1])


@pytest.mark.parametrize("excess", range(1, 9))
def test_dropping_old_output_leaves_no_fragment(excess):
    assert set(text_of("\x1b[31m€".encode() + b"x" * (KEPT_BYTES - 8 + excess))) <= {"€", "x"}


@pytest.mark.parametrize(
    ("sent", "lines"),
    [
        ("a\x1b[>4;2m\x1b[?4m\x1b[38:2::1:2:3mb\x1bPzz\x1b\\\x1b[2 qc", ["abc", "", ""]),
        ("1\r\n2\r\n3\x1b[S", ["2", "3", ""]),
        ("1\r\n2\r\n3\x1b[2;3r\x1b[T", ["1", "", "2"]),
        ("1\x1b[M", ["", "", ""]),
        ("x\x1b[3b\x1b[3J", ["xxxx", "", ""]),
        ("\x1b(0lqk\x1b(Bq", ["┌─┐q", "", ""]),
        ("abcde日", ["abcde", "日", ""]),
        ("a\u200db", ["a\u200db", "", ""]),
        ("sh\x1b[?1049h\x1b[Hvim\r\nvim\x1b[?1049l!", ["sh!", "", ""]),
        ("\x1b7a\x1b8b\x1b[2;2H\x1b8c", ["c", "", ""]),
        ("ab\x1bEc", ["ab", "c", ""]),
        ("abcdef\r\x1b[@\x1b[P", ["abcde", "", ""]),
        ("abc\r\ndef\x1b[1;3H\x1b[?J\x1b[H\x1b[?1K", [" b", "", ""]),
        ("a\r\n\x1b[2bb", ["a", "b", ""]),
        ("a\x0eqx", ["aqx", "", ""]),
        ("\x1b)0\x0eq\x0fq\x1b[!p\x0eq", ["─qq", "", ""]),
        ("abcdef\x1b7\x1b[3H\x1b8g", ["abcdef", "g", ""]),
        ("a\x1b[?1048h\x1b[3H\x1b[?1048lb", ["ab", "", ""]),
        ("a\x1b7\x1b[?47h\x1b[3H\x1b7\x1b[?47l\x1b8b", ["ab", "", ""]),
        ("a\x1b[?1049h\x1b(0\x1b[?1049lq", ["aq", "", ""]),
        ("a\x1b[Ib\x1b[2Zc", ["c    b", "", ""]),
        ("\x1b[?6h\x1b[2da", ["", "a", ""]),
        ("\x1b[2;3r\x1b[?6h\x1b[9;2Ha", ["", "", " a"]),
        ("\x1b[2;3r\x1b[Aa", ["a", "", ""]),
        ("\x1b[1;2r\x1b[3Ha\nb", ["", "", "ab"]),
        ("\x1b[3H\x1b7\x1b[1;2r\x1b8a", ["", "", "a"]),
        ("\x1b[2;3r" + "".join(f"{n}\r\n" for n in range(100)), ["0", "99", ""]),
        ("ab\r\x1b[4h\x1b[!pc", ["cb", "", ""]),
        ("sh\x1b[?1049h\x1bca\x1b[?1049l", ["a", "", ""]),
        ("日本x\ra\x1b[4Gb", ["a  bx", "", ""]),
        ("abcdef\nx", ["abcdef", "     x", ""]),
        ("abcd\x1b[2G\x1b[1K\x1b[4G\x1b[K", ["  c", "", ""]),
        ("\x1b[31mlong line\x1b[K\r\n" * 99 + "end", ["long l", "ine", "end"]),
        ("".join(f"{n}\r\n" for n in range(100)), ["98", "99", ""]),
    ],
)
def test_screen(sent, lines):
    screen = Screen(3, 6, print)
    screen.feed(sent)
    assert screen.lines() == lines


def test_a_tab_stops_at_the_edge_of_a_screen_that_has_shrunk():
    screen = Screen(2, 20, print)
    screen.resize(2, 6)
    screen.feed("\tab")
    assert screen.lines() == ["     a", "b"]


def test_the_cursor_comes_back_to_its_line_on_a_screen_that_has_shrunk():
    screen = Screen(4, 6, print)
    screen.feed("1\r\n2\r\n3\x1b[?1049h\x1b[H")
    screen.resize(2, 6)
    screen.feed("\x1b[?1049l!")
    assert screen.lines() == ["2", "3!"]


controls = st.builds(
    "\x1b[{}{}{}".format,
    st.sampled_from(["", "?", ">"]),
    st.lists(
        st.sampled_from(["", "0", "1", "2", "3", "4", "6", "7", "1049", "99999"]), max_size=3
    ).map(";".join),
    st.sampled_from("@ABCDEFGHIJKLMPSTXZ`abcdefghlmnrsu"),
)
escapes = st.sampled_from([f"\x1b{final}" for final in "78DEHMc"])
sizes = st.tuples(st.integers(1, 6), st.integers(2, 12))


@settings(deadline=None, max_examples=200)
@given(st.lists(controls | escapes | sizes | st.sampled_from(PIECES) | st.text(max_size=4)))
def test_nothing_that_a_program_sends_breaks_the_screen(steps):
    screen, (rows, cols) = Screen(4, 8, len), (4, 8)
    for step in steps:
        if isinstance(step, tuple):
            rows, cols = step
            screen.resize(rows, cols)
        else:
            screen.feed(step)
    row, col, _ = screen.cursor()
    assert (len(screen.lines()), 0 <= row < rows, 0 <= col < cols) == (rows, True, True)
