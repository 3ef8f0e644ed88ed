"""A class's name has one meaning, so that a search for it finds one thing."""

import re
from collections import Counter

from tests.test_circles import PACKAGES, ROOT

# Each is an answer of `Client`, and the same answer in the HTTP schema. Users see both names.
TWINS = {"Crosstable", "Page"}


def test_no_two_classes_share_a_name():
    paths = (path for top in PACKAGES for path in (ROOT / top).rglob("*.py"))
    names = Counter(
        name for path in paths for name in re.findall(rb"(?m)^class ([A-Z]\w*)", path.read_bytes())
    )
    assert {name.decode() for name, count in names.items() if count > 1} == TWINS
