channels:
  - conda-forge
dependencies:
  - go-nocgo >=1.26,<1.27
