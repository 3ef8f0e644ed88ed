"""Questions about positions, against published counts for 3×3 and a naive replay on other sizes."""

import json
import random
from collections import Counter, defaultdict
from contextlib import closing

import pytest

from tests.support.deployment import Deployment
from tests.support.naive import archive_text, every_3x3_game, naive_judge
from tictac.analysis import census
from tictac_db.queries import scan
from tictac_producer import InvalidOption

VERDICTS = ("Altair", "Ezio", "Stale", "Unfinished")


@pytest.fixture(scope="module")
def every_game(tmp_path_factory):
    with closing(Deployment(tmp_path_factory.mktemp("every"))) as site:
        site.client.submit(site.write("all.txt", archive_text((3, moves) for moves in every_3x3_game())))
        yield site


def test_the_published_counts_of_3x3(every_game):
    client = every_game.client
    assert [len(list(client.positions(symmetric=each))) for each in (False, True)] == [5478, 765]
    assert client.games(distinct=True).count() == 31_896
    through = [
        client.games(through=moves, symmetric=each).count()
        for moves in ("1 5", [3, 9, 5])
        for each in (False, True)
    ]
    assert through == [3468, 13_872, 882, 7056]


def test_the_explorer_knows_that_only_the_centre_answers_a_corner(every_game):
    rows = every_game.client.openings(after="a1", symmetric=True)
    assert {row.sector: row.outcome for row in rows} == {
        2: "loss",
        3: "loss",
        5: "draw",
        6: "loss",
        9: "loss",
    }
    drawn = every_game.run("openings", "--after", "1 5").stdout.splitlines()
    assert drawn[0] == "Altair (X) to move on 3×3, in 3,468 games"
    assert (drawn[2].split()[0], drawn[3].split()[1]) == ("X", "O")


def test_positions_are_input_that_gives_a_labelled_training_set(every_game, laptop):
    laptop.run("submit", "-", stdin=every_game.run("positions", "--symmetric", "--format", "jsonl").stdout)
    labelled = list(laptop.client.moves())
    assert (len(labelled), Counter(row.status for row in labelled)["move"]) == (765, 627)
    assert (labelled[0].outcome, labelled[0].tags["games"]) == ("draw", "255168")
    assert every_game.run("positions", "--limit", 2).stdout.splitlines()[-1].startswith("… and 5,476 more")


def images(size, sectors):
    cells = [divmod(sector - 1, size) for sector in sectors]
    for _ in range(4):
        cells = [(col, size - 1 - row) for row, col in cells]
        yield [row * size + col + 1 for row, col in cells]
        yield [col * size + row + 1 for row, col in cells]


def marks(moves):
    return tuple(sorted(moves[::2])), tuple(sorted(moves[1::2]))


def same(size, moves, symmetric):
    return min(map(marks, images(size, moves) if symmetric else [moves]))


@pytest.fixture(scope="module")
def games():
    """They keep to a few sectors and are turned at random, so that many meet in one position."""
    chance, found = random.Random(3), []
    for _ in range(1500):
        size = chance.choice([4, 5, 20])
        k, sectors = chance.choice([3, 4]), [1, 2, 3, size + 2, 2 * size + 3, size**2, size**2 - 1]
        moves = chance.choice(list(images(size, chance.sample(sectors, chance.randint(1, 7)))))
        verdict, decided_at = naive_judge(size, moves, k) if len(moves) > 4 else ("Unfinished", None)
        found.append((size, k, moves, verdict, moves[:decided_at]))
    return found


@pytest.fixture(scope="module")
def client(games, tmp_path_factory):
    with closing(Deployment(tmp_path_factory.mktemp("positions"), CHUNK_RECORDS=400)) as site:
        lines = (json.dumps({"size": size, "k": k, "moves": moves}) for size, k, moves, *_ in games)
        site.run("submit", site.write("games.jsonl", "\n".join(lines)))
        yield site.client


@pytest.fixture(autouse=True)
def in_small_pieces(monkeypatch, request):
    if "client" in request.fixturenames:
        monkeypatch.setattr(scan, "BLOCKS_PER_QUERY", 1)
        monkeypatch.setattr(census, "GAMES_AT_ONCE", 100)
        monkeypatch.setattr(census, "ENTRIES_AT_ONCE", 300)


@pytest.mark.parametrize("symmetric", [False, True])
def test_through_and_openings(client, games, symmetric):
    for size, k, moves, *_ in games[:25]:
        asked = moves[: len(moves) * 2 // 3]
        reaching = [
            (number, game)
            for number, game in enumerate(games, 1)
            if game[0] == size
            and same(size, game[4][: len(asked)], symmetric) == same(size, asked, symmetric)
        ]
        found = client.games(size=size, through=asked, symmetric=symmetric)
        assert [row.game for row in found] == [number for number, _ in reaching], asked
        expected = Counter(
            (same(size, counted[: len(asked) + 1], symmetric), verdict)
            for _, (_, its_k, _, verdict, counted) in reaching
            if its_k == k and len(counted) > len(asked)
        )
        next_moves = Counter()
        for row in client.openings(size=size, k=k, after=asked, symmetric=symmetric):
            for verdict in VERDICTS:
                next_moves[same(size, [*asked, row.sector], symmetric), verdict] += getattr(
                    row, verdict.lower()
                )
        assert +next_moves == expected, asked


def test_distinct_keeps_the_first_of_each_kind_on_every_page(client, games):
    firsts = {}
    for number, (size, k, moves, *_) in enumerate(games, 1):
        firsts.setdefault((size, k, *min(images(size, moves))), number)
    found = client.games(distinct=True)
    assert [row.game for row in found] == list(firsts.values())
    assert [row.game for row in found.page(9, found.page(500).next).records] == list(firsts.values())[500:509]
    assert sum(row.games for row in client.stats(by="size", distinct=True)) == len(firsts) < len(games)


@pytest.mark.parametrize("query", [{}, {"symmetric": True}, {"max_moves": 2, "min_games": 3}], ids=str)
def test_positions(client, games, query):
    symmetric, expected = query.get("symmetric"), defaultdict(Counter)
    for size, k, _, verdict, counted in games:
        for played in range(min(len(counted), query.get("max_moves", 99)) + 1):
            expected[size, k, same(size, counted[:played], symmetric)][verdict] += 1
    found = []
    for row in client.positions(**query):
        size, tiles = len(row.board), [tile for line in row.board for tile in line]
        crosses, noughts = ([at for at, tile in enumerate(tiles, 1) if tile == mark] for mark in (3, 5))
        moves = [sector for pair in zip(crosses, [*noughts, None], strict=False) for sector in pair if sector]
        assert row.player == "XO"[len(moves) % 2]
        counts = +Counter({verdict: getattr(row, verdict.lower()) for verdict in VERDICTS})
        found.append(((size, row.k, same(size, moves, symmetric)), counts))
    assert dict(found) == {
        key: counts for key, counts in expected.items() if counts.total() >= query.get("min_games", 1)
    }
    assert len(dict(found)) == len(found)


@pytest.mark.parametrize("moves", ["1 1", "0", "401", "z3", "1 x", "1.5", 2.5])
def test_a_position_that_cannot_be_is_refused(client, moves):
    with pytest.raises(InvalidOption, match=r"^through must be different moves"):
        client.games(through=moves)
