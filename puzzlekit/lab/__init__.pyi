from ._store import Store as Store
from ._testcases import testcases as testcases
