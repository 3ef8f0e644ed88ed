"""Every constant of the search for lines, and what each was measured to gain.

A gain is the Elo, with its 95% margin, over the same search without that part, from `benchmarks.engine.match
self`. One that is smaller than its margin is noise: such a part is not shown to help.
"""

from typing import NamedTuple

PLY = 16


class Tuning(NamedTuple):
    """Within the tree. The values are from `benchmarks.engine.tune`, and the gains from 140 games at 4,000
    nodes, which show little of what only deep searches use. Both date from a linear evaluation.

    Depths are in sixteenths of a ply, values in `evaluation.UNIT` and move scores in `shapes.PRIOR_UNIT`.
    """

    # The depth that a move uses up, where a quiet one takes a ply. 20 ± 49: noise.
    defence_cost: int = 11
    three_cost: int = 14
    four_cost: int = 13
    # How far beyond the horizon an open three is still answered. 50 ± 56: noise.
    threat_extension: int = 20
    # The most fours in a win at a leaf. Gains 119 ± 53.
    quiescence_fours: int = 12
    # For each ply left, how far above beta an estimate ends a node. 0 ± 44: noise.
    futility_margin: int = 155
    # Likewise below alpha, once no win by fours is found. 0 ± 32: noise.
    razor_margin: int = 240
    # The estimate that those two are measured from, when the window lies beyond it. Not matched by itself.
    decisive: int = 1100
    # The least depth for a null move, and how much shallower it is searched. It changed no pair's score.
    null_depth: int = 36
    null_reduction: int = 45
    # Moves are dropped after so many, or when their score is so far behind the best. Gains 215 ± 62.
    late_moves: int = 3
    late_moves_per_ply: int = 36  # in sixteenths
    prior_margin: int = 32
    prior_margin_per_ply: int = 24
    # Late moves are searched less deeply, by their rank and by their score. 20 ± 50: noise.
    reduction: int = 10
    prior_reduction: int = 4
    # What killers and history add to a score. 20 ± 44: noise.
    killer_bonus: int = 14
    history_weight: int = 40
    # Half the width of an iteration's first window. 15 ± 47: noise.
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
