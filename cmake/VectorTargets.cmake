# Vector code is ordinary C++ that is compiled once for each instruction set and chosen at run time.
#
# Each build is linked into one object in which every symbol but its entry points is made local. Otherwise the linker
# could keep the AVX-512 copy of some inline function for all callers.

find_package(hwy CONFIG REQUIRED GLOBAL)

option(SCANLIGHT_WIDE_VECTORS "Compile for AVX2 and AVX-512 too" ON)
if(SCANLIGHT_WIDE_VECTORS AND CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(SCANLIGHT_VECTOR_TARGETS avx512 avx2 baseline)
  add_compile_definitions(SL_X86_TARGETS)
else()
  set(SCANLIGHT_VECTOR_TARGETS baseline)
endif()
set(SCANLIGHT_FLAGS_avx512 -march=skylake-avx512 -mtune=generic -maes -mprefer-vector-width=512)
set(SCANLIGHT_FLAGS_avx2 -march=haswell -mtune=generic -maes)

foreach(target IN LISTS SCANLIGHT_VECTOR_TARGETS)
  scanlight_shared_headers(${target}_headers <hwy/highway.h>)
  add_library(${target}_flags INTERFACE)
  target_compile_definitions(${target}_flags INTERFACE SL_VECTOR_TARGET=for_${target} HWY_COMPILE_ONLY_STATIC)
  target_compile_options(${target}_flags INTERFACE ${SCANLIGHT_FLAGS_${target}} $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  target_link_libraries(${target}_flags INTERFACE hwy::hwy)
  target_link_libraries(${target}_headers PRIVATE ${target}_flags)
endforeach()

# scanlight_vector_sources(LIBRARY SOURCES file... USES target...) adds the builds to LIBRARY. A source defines its entry
# points in the namespace scanlight::SL_VECTOR_TARGET; see base/vector_target.h.
function(scanlight_vector_sources library)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  foreach(target IN LISTS SCANLIGHT_VECTOR_TARGETS)
    set(objects ${library}_${target})
    add_library(${objects} OBJECT ${arg_SOURCES})
    target_link_libraries(${objects} PRIVATE ${arg_USES} ${target}_flags)
    target_precompile_headers(${objects} REUSE_FROM ${target}_headers)
    if(target STREQUAL baseline)
      target_sources(${library} PRIVATE $<TARGET_OBJECTS:${objects}>)
      continue()
    endif()
    set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${objects}.o)
    add_custom_command(
      OUTPUT ${sealed}
      COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${sealed} $<TARGET_OBJECTS:${objects}>
      COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=*for_${target}* ${sealed}
      DEPENDS ${objects} $<TARGET_OBJECTS:${objects}>
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${library} PRIVATE ${sealed})
  endforeach()
  target_link_libraries(${library} PUBLIC ${arg_USES} hwy::hwy)
endfunction()
