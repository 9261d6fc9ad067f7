"""The one reader of boards, whatever their format.

    text --lines--> rows and titles --blocks--> each board's rows --alphabets--> values

`cells` says what a word means, `arrays` unwraps brackets, `sheets` trims a spreadsheet, and `tokens` is the checker
task's own way of reading. A step that could go two ways raises `Fault`: it never guesses.
"""

from puzzlekit.sudoku._formats.reader import BoardFile, parse, read, read_all, read_file, read_for_check

__all__ = ["BoardFile", "parse", "read", "read_all", "read_file", "read_for_check"]
