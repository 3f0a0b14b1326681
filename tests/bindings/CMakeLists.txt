add_executable(racer racer.cpp)
monotable_link_statically(racer)
monotable_generate_cpp(racer SCHEMA monotable.yaml HEADER race.hpp NAMESPACE race)

set(packages ${PROJECT_BINARY_DIR}/bindings)
find_package(Python REQUIRED)
find_program(MONOTABLE_MYPY mypy HINTS ${PROJECT_SOURCE_DIR}/build/conda/mypy/bin REQUIRED)

add_test(NAME bindings.python COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_python.py)
foreach(name node types race packages)
  add_test(NAME bindings.${name} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.js)
endforeach()
get_property(all DIRECTORY PROPERTY TESTS)
set_property(TEST ${all} PROPERTY ENVIRONMENT
  PYTHONPATH=${packages}/python MONOTABLE_BINDINGS=${packages} MONOTABLE_PYTHON=${Python_EXECUTABLE}
  MONOTABLE_PROGRAM=$<TARGET_FILE:monotable_cli> RACER_PROGRAM=$<TARGET_FILE:racer> MYPY_PROGRAM=${MONOTABLE_MYPY})
set_tests_properties(${all} PROPERTIES LABELS bindings TIMEOUT 300)
