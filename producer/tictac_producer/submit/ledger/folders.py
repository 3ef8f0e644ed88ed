"""Recognising files of few records by the company that they keep.

Two such files may be equal by chance. A whole folder of them, with the same names, is a copy.
"""

from collections import Counter

from tictac_producer.submit.ledger.marks import FEW

Move = tuple[str, str]  # a folder or archive, and the stored one that it may be a copy of
SAME_NAME: Move = "", ""


def move_between(name: str, stored: str) -> Move:
    """What is left of two names without the folders and the file that both end in."""
    one, other = f"/{name}".split("/"), f"/{stored}".split("/")
    while one[1:] and other[1:] and one[-1] == other[-1]:
        del one[-1], other[-1]
    return "/".join(one), "/".join(other)


class Folders:
    """Counts, for one submission, the files in each folder and those that match a stored one's."""

    def __init__(self) -> None:
        self.files: Counter[str] = Counter()  # by the folder that they lie in
        self.matches: Counter[Move] = Counter()
        self.records: Counter[Move] = Counter()
        self.namesakes: dict[int, int] = {}  # how many files each job has that holds one of the same name

    def copies(self, before: "Folders") -> set[Move]:
        """The folders here that are copies, going by these files and the ones before them.

        Under the very same names, two records will do, and so will most of the stored files.
        """
        found = {
            move
            for move in self.matches
            if self.records[move] + before.records[move] >= (2 if move == SAME_NAME else FEW)
        }
        within: Counter[str] = Counter()
        for folder, count in (self.files + before.files).items() if found else ():
            path = f"/{folder}".rstrip("/").split("/")
            for depth in range(1, len(path) + 1):
                within["/".join(path[:depth])] += count
        rivals = {move: within[move[0]] for move in found}
        if SAME_NAME in found and (stored := sum((before.namesakes | self.namesakes).values())):
            rivals[SAME_NAME] = min(rivals[SAME_NAME], stored)
        return {move for move in found if 2 * (self.matches[move] + before.matches[move]) > rivals[move]}

    def add(self, other: "Folders") -> None:
        self.files.update(other.files)
        self.matches.update(other.matches)
        self.records.update(other.records)
        self.namesakes |= other.namesakes
