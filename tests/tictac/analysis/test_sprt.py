import json

import numpy as np
import pytest

from tictac.analysis.sprt import BOUND, Sprt
from tictac.errors import InvalidOption


def test_the_ratio_is_that_of_fishtest(shared):
    for line in map(json.loads, (shared / "truth/sprt.jsonl").read_text().splitlines()):
        found = Sprt(line["elo0"], line["elo1"]).llr(line["pentanomial"])
        assert found == pytest.approx(line["llr"], abs=0.001)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (60, "H0")])
def test_it_errs_about_once_in_twenty(elo, wrong, seed):
    """Each opening favours one side, and a third of the even games are draws."""
    test, chance, decisions = Sprt(0, 60), np.random.default_rng(seed), []
    score = 1 / (1 + 10 ** (-elo / 400))
    one, other = ([1 - each - 0.15, 0.3, each - 0.15] for each in (score + 0.2, score - 0.2))
    for _ in range(200):
        counts = np.zeros(5, int)
        while not (decision := test.decision(test.llr(counts.tolist()))):
            counts += chance.multinomial(4, np.convolve(one, other))
        decisions.append(decision)
    assert 0.005 < decisions.count(wrong) / len(decisions) < 0.08


def test_bounds_and_their_spelling():
    assert [Sprt.decision(llr) for llr in (-2.945, -2.944, 2.944, BOUND)] == ["H0", None, None, "H1"]
    assert Sprt.parse(" -1.5, 3") == Sprt.parse((-1.5, 3)) == Sprt.parse(str(Sprt(-1.5, 3)))
    for bad in ("10,0", "5", "a,b", "0,nan", "0,1e9", 3, (1, 1)):
        with pytest.raises(InvalidOption, match="such as 0,10"):
            Sprt.parse(bad)
