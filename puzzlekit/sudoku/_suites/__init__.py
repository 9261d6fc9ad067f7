"""The three suites of ten testcases: the official ones, and two kinds of look-alike."""
