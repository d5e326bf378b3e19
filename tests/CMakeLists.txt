add_library(test_support STATIC support/reference.cpp support/shapes.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC sl_math)

file(GLOB render_tests CONFIGURE_DEPENDS render/*.cpp)
scanlight_test(render SOURCES ${render_tests} LINKS sl_api sl_checked test_support LABELS unit)

if(SCANLIGHT_PYTHON)
  find_package(Python 3.12 REQUIRED COMPONENTS Interpreter)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest -q WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT
                       "PYTHONPATH=${PROJECT_BINARY_DIR}/python;SCANLIGHT_BUILD_DIR=${PROJECT_BINARY_DIR}")
endif()
