add_library(test_support STATIC support/reference.cpp support/sampling.cpp support/shapes.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC sl_math)
scanlight_use_shared_headers(test_support)

find_package(embree 4 CONFIG REQUIRED GLOBAL)
add_library(mesh_oracle STATIC support/mesh_oracle.cpp)
target_link_libraries(mesh_oracle PUBLIC test_support PRIVATE embree)
scanlight_use_shared_headers(mesh_oracle)

file(GLOB render_tests CONFIGURE_DEPENDS render/*.cpp)
scanlight_test(render SOURCES ${render_tests} LINKS sl_api sl_checked test_support embree LABELS unit)

file(GLOB sensor_tests CONFIGURE_DEPENDS sensors/*.cpp)
scanlight_test(sensors SOURCES ${sensor_tests} render/backends.cpp LINKS sl_api sl_checked test_support embree LABELS unit)

add_library(test_rooms STATIC support/path_tracer.cpp support/rooms.cpp)
target_link_libraries(test_rooms PUBLIC test_support sl_api)
scanlight_use_shared_headers(test_rooms)

scanlight_test(bounce SOURCES bleed/cache_test.cpp bleed/energy_test.cpp bleed/materials_test.cpp render/backends.cpp
               LINKS test_rooms sl_checked LABELS unit)
scanlight_test(bounce_accuracy SOURCES bleed/accuracy_test.cpp LINKS test_rooms)

scanlight_test(real_meshes SOURCES meshes/real_data_test.cpp LINKS sl_api mesh_oracle)

if(SCANLIGHT_PYTHON)
  find_package(Python 3.12 REQUIRED COMPONENTS Interpreter)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest -q WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME viewer COMMAND node --test --test-timeout=240000 --test-force-exit tests/*.test.js
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/viewer)
  set_tests_properties(python viewer PROPERTIES ENVIRONMENT
                       "PYTHONPATH=${PROJECT_BINARY_DIR}/python;SCANLIGHT_BUILD_DIR=${PROJECT_BINARY_DIR}")
endif()

# The example is built as a user would build it, against an installed copy. This target only keeps it linted.
add_library(example_objects OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/cpp/spiral.cpp)
target_link_libraries(example_objects PRIVATE scanlight)
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/installed)
add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME example
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${PROJECT_SOURCE_DIR}/examples/cpp example --build-generator Ninja
                 --build-options --fresh -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                 -DCMAKE_EXE_LINKER_FLAGS=${CMAKE_EXE_LINKER_FLAGS} --test-command spiral)
set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(example PROPERTIES FIXTURES_REQUIRED installed)
