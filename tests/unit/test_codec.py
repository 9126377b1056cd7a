"""The codec's own escaping and framing, against the standard library."""

import json
import random

import pytest

from deskbrid.protocol import codec
from deskbrid.protocol.request import reply

ALPHABETS = {
    "plain": "abc+/=",
    "every escape": "".join(map(chr, range(128))),
    "backslashes": '\\"n\n',
    "other scripts": "é я日😀\u2028\n",
    "lone surrogates": "a\\\udc80\n",
}


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize("length", [4097, 65536, 140_000])
def test_a_long_text_is_encoded_as_json_would(alphabet, length):
    text = "".join(random.Random(length).choices(ALPHABETS[alphabet], k=length))
    message = {"data": {"results": [{"a": text, "b": 1}, None, {"a": text[1:]}]}, "id": text}
    expected = json.dumps(message, ensure_ascii=False, separators=(",", ":")) + "\n"
    assert codec.encode(message) == expected.encode("utf-8", "backslashreplace")
    assert message["data"]["results"][0]["a"] is text


@pytest.mark.parametrize("count", [256, 257, 512, 5000])
def test_a_long_list_is_encoded_as_json_would(count):
    message = {"data": [{"name": f"é\udc80{n}", "size": n / 2} for n in range(count)], "id": 1}
    assert json.loads(codec.encode(message)) == message


def test_the_usual_reply_is_the_same_as_any_other():
    data = {"results": [reply("é" * 5000, None, "1")]}
    line = bytearray().join(codec.with_envelope(data, "a-1"))
    assert line == codec.encode(reply(data, None, "a-1"))
    assert json.loads(bytes(codec.bare_data(line))) == data


def test_a_short_line_is_one_write_and_a_long_one_is_never_whole():
    assert len(list(codec.pieces({"text": "a" * 60_000}))) == 1
    assert max(map(len, codec.pieces({"text": "a" * 4_000_000}))) < 200_000


def test_lines_are_the_same_however_they_arrive():
    chance = random.Random(1)
    lines = [b"x" * chance.choice((0, 1, 50, 3000)) + b"\n" for _ in range(300)]
    stream, unread, found = b"".join(lines), codec.Unread(), []
    while stream:
        count = chance.choice((1, 7, 5000))
        line, stream = unread.line(stream[:count]), stream[count:]
        found += [line, *iter(unread.line, None)] if line else []
    assert found == lines
