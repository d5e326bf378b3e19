find_path(HTTPLIB_HEADERS httplib.h REQUIRED)
scanlight_module(server USES sl_api $<$<PLATFORM_ID:Linux>:anl>)
target_include_directories(sl_server SYSTEM PRIVATE ${HTTPLIB_HEADERS})
set_source_files_properties(http.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON) # Slow to optimize.
if(SCANLIGHT_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # With sanitizers, GCC gives this warning wrongly inside its own std::regex, which httplib uses.
  set_property(SOURCE http.cpp APPEND PROPERTY COMPILE_OPTIONS -Wno-maybe-uninitialized)
endif()

file(GLOB page CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/viewer/page/*)
set(embed ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake)
add_custom_command(OUTPUT page_files.cpp DEPENDS ${page} ${embed} VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DFILES=${page}" -DOUTPUT=page_files.cpp -P ${embed})
target_sources(sl_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

target_sources(scanlight PRIVATE $<TARGET_OBJECTS:sl_server>)
target_link_libraries(scanlight PRIVATE sl_server)
