# Parsing the standard library and a few others is half of a build, so it is done once for each set of flags.
# Only other projects' headers belong here. clang-tidy runs without them, and so still finds a missing include.

find_package(fmt CONFIG REQUIRED GLOBAL)
find_package(nlohmann_json CONFIG REQUIRED GLOBAL)
find_package(TBB CONFIG REQUIRED GLOBAL)

set(SCANLIGHT_COMMON_HEADERS
    <algorithm> <array> <atomic> <bit> <chrono> <cmath> <filesystem> <fstream> <functional> <map> <memory> <mutex>
    <numbers> <numeric> <optional> <random> <ranges> <set> <span> <string> <unordered_map> <vector>
    <fmt/format.h> <tbb/enumerable_thread_specific.h> <tbb/parallel_for.h> <tbb/parallel_pipeline.h> <tbb/task_arena.h>)

# scanlight_shared_headers(NAME [header...]) precompiles the common headers, and these, for others to take by REUSE_FROM.
function(scanlight_shared_headers name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set(headers ${SCANLIGHT_COMMON_HEADERS} ${ARGN})
  list(TRANSFORM headers REPLACE "^<(.*)>$" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  target_precompile_headers(${name} PRIVATE ${headers})
  target_link_libraries(${name} PRIVATE fmt::fmt TBB::tbb)
endfunction()

# scanlight_use_shared_headers(TARGET [NAME]) is for a target with the flags of NAME, which is library_headers by default.
function(scanlight_use_shared_headers target)
  list(APPEND ARGN library_headers)
  list(GET ARGN 0 name)
  target_precompile_headers(${target} REUSE_FROM ${name})
  # A program would be compiled with -fPIE.
  target_compile_options(${target} PRIVATE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-fPIC>)
  target_link_libraries(${target} PRIVATE fmt::fmt TBB::tbb)
endfunction()

scanlight_shared_headers(library_headers <nlohmann/json.hpp>)
target_link_libraries(library_headers PRIVATE nlohmann_json::nlohmann_json)
