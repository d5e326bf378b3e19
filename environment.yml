# Everything that building, testing and linting need. Lines marked [linux-64] are dropped by ./run elsewhere.
name: scanlight
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx_linux-64=14  # [linux-64]
  - sysroot_linux-64=2.28  # [linux-64]
  - cuda-nvcc=13.0  # [linux-64]
  - cuda-cudart-static=13.0  # [linux-64]
  - cuda-cccl=13.0  # [linux-64]
  - patchelf=0.19  # [linux-64]
  - cmake=4
  - ninja=1.13
  - ccache=4
  - pkg-config=0.29
  - xz=5
  # Vectors and threads
  - libhwy=1.4
  - tbb-devel=2023
  # Points and meshes
  - laz-perf=3.4
  - libpdal-e57=2.10
  - proj=9
  - assimp=6.0
  - draco=1.5
  - meshoptimizer=1.0
  - embree=4.4
  # Images and archives
  - libpng=1.6
  - libjpeg-turbo=3
  - libwebp=1.6
  - openexr=3.4
  - libzip=1
  - zlib=1.3
  - zstd=1.5
  - xxhash=0.8
  # Text
  - cli11=2
  - yaml-cpp=0.8
  - nlohmann_json=3.12
  - fast_float=8
  - fmt=12
  - indicators=2.3
  # The viewer's server, and the tools that check its page
  - cpp-httplib=0.43
  - nodejs=22
  # Generators; loaded on demand
  - onnxruntime-cpp=1.24=*cpu
  # Python
  - python=3.12
  - nanobind=2.12
  - numpy=2
  # Tests and lint
  - gtest=1
  - libboost-devel=1.91
  - pytest=9
  - pillow=12
  - onnx=1
  - rosbags=0.11
  - clang=22
  - clang-tools=22
  - compiler-rt=22
  - ruff=0.16
  - mypy=1.20
