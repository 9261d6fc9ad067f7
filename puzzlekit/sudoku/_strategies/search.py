from puzzlekit.sudoku._strategies.projections import project
from puzzlekit.sudoku._strategies.packing import new_packing
def search(clues, rng, budget, *, pace=0.8, memory=0.98):
    return project(new_packing(clues), rng, budget, pace, memory)
