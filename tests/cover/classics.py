"""Exact covers whose numbers of solutions are known."""

import itertools

import puzzlekit as pk

# Settings with which clause learning often restarts and forgets, even on a small problem.
CRAMPED = {"_RESTART": 20, "_GIVEN_PER_CONFLICT": 10**9, "_FIRST_CLAUSES": 8, "_MORE_CLAUSES": 1, "_ROOM_PER_OPTION": 5}

PENTOMINOES = {
    "F": ".##/##./.#.",
    "I": "#####",
    "L": "####/#...",
    "N": "###./..##",
    "P": "###/##.",
    "T": "###/.#./.#.",
    "U": "#.#/###",
    "V": "#../#../###",
    "W": "#../##./.##",
    "X": ".#./###/.#.",
    "Y": "####/.#..",
    "Z": "##./.#./.##",
}


def queens(side, given=()):
    squares = list(itertools.product(range(side), repeat=2))
    options = {(r, c): [("row", r), ("column", c), ("up", r + c), ("down", r - c)] for r, c in squares}
    lines = [(kind, number) for kind in ("row", "column") for number in range(side)]
    diagonals = {need for needs in options.values() for need in needs[2:]}
    return pk.cover.Puzzle(lines, options, diagonals, given, f"{side} queens")


def latin_squares(side):
    triples = itertools.product(range(side), repeat=3)
    options = {(r, c, v): [("cell", r, c), ("row", r, v), ("column", c, v)] for r, c, v in triples}
    return pk.cover.Puzzle(set().union(*options.values()), options, name=f"Latin squares of order {side}")


def pentominoes(height, width):
    cells, options = list(itertools.product(range(height), range(width))), {}
    for piece, picture in PENTOMINOES.items():
        shape = [(r, c) for r, row in enumerate(picture.split("/")) for c, mark in enumerate(row) if mark == "#"]
        for turn in range(8):
            shape = [(c, r) if turn % 2 else (r, -c) for r, c in shape]
            for row, column in cells:
                covered = sorted((row + r - shape[0][0], column + c - shape[0][1]) for r, c in shape)
                if all(0 <= r < height and 0 <= c < width for r, c in covered):
                    options[piece, *covered] = [piece, *covered]
    return pk.cover.Puzzle([*PENTOMINOES, *cells], options, name=f"pentominoes in {height}×{width}")
