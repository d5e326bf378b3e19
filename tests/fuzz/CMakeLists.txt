# Each NAME_fuzz.cpp is a libFuzzer target, run by `./run fuzz NAME SECONDS`. Other builds compile them without
# linking, so that they are linted and keep up with the readers.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzz.cpp)

add_library(fuzz_readers INTERFACE)
target_include_directories(fuzz_readers INTERFACE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_readers INTERFACE sl_format sl_io_formats sl_io_sensors)

if(SCANLIGHT_SANITIZE MATCHES fuzzer)
  foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE fuzz_readers)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
elseif(SCANLIGHT_DEVELOPER)
  add_library(fuzz_objects OBJECT ${fuzzers})
  target_link_libraries(fuzz_objects PRIVATE fuzz_readers)
  target_compile_options(fuzz_objects PRIVATE -O0)
endif()
