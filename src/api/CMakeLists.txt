scanlight_module(api USES sl_cook sl_cpu sl_cuda sl_io_formats sl_io_sensors yaml-cpp::yaml-cpp ${CMAKE_DL_LIBS})
# Only the headers: the library is loaded when a generator is.
find_path(ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session REQUIRED)
target_include_directories(sl_api SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})
set_source_files_properties(import_cache.cpp PROPERTIES COMPILE_DEFINITIONS SCANLIGHT_VERSION="${PROJECT_VERSION}")

add_library(scanlight SHARED $<TARGET_OBJECTS:sl_api>)
add_library(scanlight::scanlight ALIAS scanlight)
target_include_directories(scanlight PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(scanlight PUBLIC cxx_std_20)
target_link_libraries(scanlight PRIVATE sl_api)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Static libraries, the CUDA runtime above all, must not clash with a host program's own.
  target_link_options(scanlight PRIVATE LINKER:--exclude-libs,ALL)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(scanlightConfigVersion.cmake COMPATIBILITY SameMinorVersion)
set_target_properties(scanlight PROPERTIES INSTALL_RPATH "${CMAKE_BUILD_RPATH}")
install(TARGETS scanlight EXPORT scanlight)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(EXPORT scanlight FILE scanlightConfig.cmake NAMESPACE scanlight:: DESTINATION lib/cmake/scanlight)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/scanlightConfigVersion.cmake DESTINATION lib/cmake/scanlight)
