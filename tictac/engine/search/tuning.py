"""Every constant of the search for lines, and what each was measured to gain.

A gain is the Elo, with its 95% margin, over the same search without that part, in games on 15×15 at 12,000
nodes. `benchmarks.engine.match self` measures one. Where it is within its margin, the part is kept for the
nodes that it saves on the way to a depth of 13 plies.
"""

from typing import NamedTuple

PLY = 16


class Tuning(NamedTuple):
    """Within the tree.

    Depths are in sixteenths of a ply, values in `evaluation.UNIT` and move scores in `shapes.PRIOR_UNIT`.
    The search does without null moves (3 ± 12), killers (0 ± 16), cheaper threes (-3 ± 14) and fours
    (1 ± 16), and answers to an open three beyond the horizon (6 ± 14).
    """

    # The depth that a defence against an open three uses up, where other moves take a ply. Gains 17 ± 14.
    defence_cost: int = 11
    # The most fours in a win at a leaf. Gains 119 ± 53 at 4,000 nodes, with a linear evaluation.
    quiescence_fours: int = 12
    # For each ply left, how far above beta an estimate ends a node. Gains 64 ± 21.
    futility_margin: int = 155
    # Likewise below alpha, once no win by fours is found. 12 ± 16, and saves about 10% of the nodes.
    razor_margin: int = 240
    # What estimates are compared with, when the window lies beyond it. Not matched by itself.
    decisive: int = 1100
    # Moves are dropped after so many, or when their score is so far behind the best. Gains 215 ± 62 at
    # 4,000 nodes, with a linear evaluation.
    late_moves: int = 3
    late_moves_per_ply: int = 52  # in sixteenths
    prior_margin: int = 32
    prior_margin_per_ply: int = 30
    # Late moves are searched less deeply, by their rank and by their score. 9 for that gains 16 ± 12 over 4.
    reduction: int = 10
    prior_reduction: int = 9
    # And by how far their estimate falls short of the best. 12 ± 12, and saves about 25% of the nodes.
    estimate_reduction: int = 20
    # What history adds to a score. 15 ± 21, and saves about 20% of the nodes.
    history_weight: int = 40
    # Half the width of an iteration's first window. Gains 40 ± 21.
    aspiration: int = 56


class NodePlan(NamedTuple):
    """How the root spends its nodes. A share is a percentage of what is left of the budget.

    These are set by hand. Where no gain is stated, none was measured.
    """

    # Iterative deepening. A calm position starts no further iteration after its share.
    calm_share: int = 22
    # A new best move, or a value that falls by `setback`, lengthens that share by so many percent.
    unrest: int = 50
    setback: int = 64
    # Beyond this value a proof may be near, and no position is calm.
    critical: int = 384
    # How many times wider a window gets when the value falls outside it.
    widening: int = 3
    # Once the outcome is proven, the search for a sooner win or a later loss. It cannot change a result.
    depths_after_proof: int = 3
    after_proof_share: int = 15
    shortening_share: int = 5
    # A forced move is searched only for its estimate and, beyond this value, for a proof.
    forced_share: int = 10
    forced_proof_value: int = 256
    forced_proof_share: int = 40

    # The exact solver, which is tried up to so many blanks that still matter. Matches on 15×15 seldom get
    # there: these only have to solve the boards in the tests.
    solvable_blanks: int = 49
    solver_share: int = 80
    own_win_share: int = 70  # the rest is for the opponent's
    # Narrow attacks go first, but not among so few blanks that trying all moves is quicker.
    fours_share: int = 10
    threes_share: int = 20
    few_blanks: int = 10
    narrow_shortening_share: int = 50
    # A win with quiet moves is sought up to so many moves, and then at the full depth.
    quick_win: int = 4
    # Where a move is proven not to lose, the search for a better one. The rest is to prove that safe too.
    improving_share: int = 70

    # Beyond the budget, for the parts of a continuation that the table has lost: nodes, and a percentage
    # of those spent.
    continuation_nodes: int = 5000
    continuation_percent: int = 6

    # Grading gives each open blank so many nodes, and so many times more in each round.
    grading_nodes: int = 200
    grading_growth: int = 4
    # If that refutes the answer's move, the percentage of the answer's budget that chooses another.
    second_choice_percent: int = 20


TUNING = Tuning()
PLAN = NodePlan()
