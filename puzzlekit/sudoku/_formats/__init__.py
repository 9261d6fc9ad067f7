"""The one reader of boards, whatever their format.

1. `lines` turns text into rows and titles, helped by `asides` (comments), `arrays` (brackets), `words`, `records`
   (ratings, data sets) and `lists` (the short cut through long lists).
2. `blocks` groups the rows that belong together.
3. `shapes` cuts a block into boards, once `sheets` has trimmed a spreadsheet's margins.
4. `alphabets` gives the cells their values.

`reader` runs the steps, `foreign` names what is not a Sudoku, and `tokens` is the checker task's own way of reading.
A step that could go two ways raises `Fault`: it never guesses. The steps are lazy, so that junk is refused early.
"""

from puzzlekit.sudoku._formats.reader import BoardFile, Boards, parse_cells, read_file, read_for_check, stem

__all__ = ["BoardFile", "Boards", "parse_cells", "read_file", "read_for_check", "stem"]
