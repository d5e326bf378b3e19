# Language level, warnings and floating-point rules for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${SCANLIGHT_DEVELOPER})

# Contraction would make results depend on how the compiler inlined: fused operations are written out as fma.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-ffp-contract=off;-fno-math-errno>")
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fpch-preprocess>") # For ccache.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_link_options(LINKER:--as-needed)
endif()

if(SCANLIGHT_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${SCANLIGHT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SCANLIGHT_SANITIZE})
endif()

if(SCANLIGHT_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(SCANLIGHT_CUDA AND CMAKE_CUDA_COMPILER)
  # Machine code for Turing, Ampere (which Ada runs too) and Hopper; later chips compile the PTX on first use.
  set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "GPU architectures")
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--fmad=false;-lineinfo>")
  # Roots and quotients of floats to within two ulps take one or two instructions, and exact ones ten and a branch.
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--prec-sqrt=false;--prec-div=false>")
else()
  set(SCANLIGHT_CUDA OFF)
endif()
