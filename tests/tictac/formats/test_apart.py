"""A worker reads a chunk from its dialect alone."""

import subprocess
import sys

from tests.tictac.formats.support import parts_of
from tictac.chunks.codec import pack

FILES = (
    "3 1 4 2 5 3\n",
    "ash,3,1,4,2,5,3\nbirch,3,1,4,2,5,3\n",
    "size,moves\n3,1 4 2 5 3\n",
    '{"size": 3, "moves": [1, 4, 2, 5, 3]}\n',
    "(;SZ[15];B[hh])\n",
    '[Size "15"]\n1. h8 *\n',
    "Piskvorky 15x15\n8,8,0\nash\nbirch\n-1\n",
)
WORKER = """
import sys
from tictac.chunks.codec import unpack
from tictac.formats.batching import read_batches

print(read_batches(unpack(sys.stdin.buffer.read())).games.count)
print([name for name in sys.modules if name.startswith(("tictac.formats.sniff", "tictac.formats.inference"))])
"""


def test_reading_a_chunk_loads_none_of_the_guessing():
    chunk = pack([part for text in FILES for part in parts_of(text)])
    done = subprocess.run([sys.executable, "-c", WORKER], input=chunk, capture_output=True, check=True)
    assert done.stdout.decode().split() == ["8", "[]"]
