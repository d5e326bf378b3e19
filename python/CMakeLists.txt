find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS core.cpp arrays.cpp light.cpp live.cpp mesh_tools.cpp sensors.cpp
                    viewer.cpp visibility.cpp)
target_link_libraries(_core PRIVATE scanlight)
target_compile_definitions(_core PRIVATE SCANLIGHT_VERSION="${PROJECT_VERSION}")

# The package in the build tree is the compiled module beside links to the sources.
set(package ${PROJECT_BINARY_DIR}/python/scanlight)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS scanlight/*.py scanlight/*.pyi scanlight/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
add_custom_target(scanlight-python DEPENDS _core)
