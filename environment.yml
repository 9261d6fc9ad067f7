# The kit and its "cluster" extra, from conda-forge. At the top of the checkout:
#   conda env create -f environment.yml && conda activate puzzlekit
# For the strategies cp-sat and sat, add the "peers" extra from PyPI: pip install --editable ".[peers]"
# The dependencies are those of pyproject.toml: change the two files together.
name: puzzlekit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - cloudpickle>=3
  - filelock>=3.15
  - jupyterlab>=4.6
  - lazy-loader>=0.4
  - loky>=3.5
  - matplotlib-base>=3.11
  - numba>=0.68
  - numpy>=2.4
  - pandas>=3.0
  - platformdirs>=4
  - pooch>=1.8
  - psutil>=6
  - tqdm>=4.66
  - typer>=0.16
  # The "cluster" extra
  - dask-core>=2025.1
  - distributed>=2025.1
  - pip
  - pip:
      - --editable .
