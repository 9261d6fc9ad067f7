from ._add import Added as Added
from ._add import add as add
from ._download import download as download
from ._solve import solve as solve
from ._store import Store as Store
from ._submission import Submission as Submission
from ._submission import collect as collect
from ._testcases import testcases as testcases
