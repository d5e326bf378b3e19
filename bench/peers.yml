# The programs that scanlight is timed against and checked with. They get an environment of their own.
name: scanlight-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy=2
  - open3d=0.19
  - vtk
  - mesalib
  - pdal
  - sqlite>=3.40
  - laspy
  - lazrs-python
