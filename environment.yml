# The kit and its extras. At the top of the checkout:
#   conda env create -f environment.yml && conda activate puzzlekit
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
  - numba>=0.68,<0.69
  - numpy>=2.4
  - pandas>=3.0
  - pillow>=11
  - platformdirs>=4
  - pooch>=1.8
  - psutil>=6
  - scipy>=1.16
  - tqdm>=4.66
  - typer>=0.26
  # The "cluster" extra
  - dask-core>=2025.5
  - distributed>=2025.5
  - pip
  - pip:
      # The "peers" extra comes from PyPI, as conda-forge's OR-Tools is too old
      - --editable .[peers]
