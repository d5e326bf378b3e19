find_package(E57Format CONFIG REQUIRED GLOBAL)
find_package(LAZPERF CONFIG REQUIRED GLOBAL)
find_package(PROJ CONFIG REQUIRED GLOBAL)
find_package(zstd CONFIG REQUIRED GLOBAL)
scanlight_module(io_points
  USES sl_io_common E57Format LAZPERF::lazperf nlohmann_json::nlohmann_json PROJ::proj XercesC::XercesC zstd::libzstd)

# The packaged E57Format holds GCC's link-time bytecode, which Clang cannot link and which GCC would compile again for
# every program. It is compiled once here, and that object is found before the archive.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  find_program(SCANLIGHT_GXX NAMES ${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu-g++ g++ REQUIRED)
  add_custom_command(
    OUTPUT e57format.o
    COMMAND ${SCANLIGHT_GXX} -r -nostdlib -fPIC -flto=auto -flinker-output=nolto-rel -o e57format.o
            -Wl,--whole-archive $<TARGET_FILE:E57Format>
    DEPENDS $<TARGET_FILE:E57Format>
    COMMENT "Compiling E57Format"
    VERBATIM)
  target_sources(sl_io_points PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/e57format.o)
endif()
