# Each case of cases.cpp must fail to compile, briefly, with the sentence that stands above it.
set(cases ${CMAKE_CURRENT_SOURCE_DIR}/cases.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${cases})
file(STRINGS ${cases} names REGEX "^#ifdef [A-Z_]+$")
list(TRANSFORM names REPLACE "#ifdef " "")

set(standard ${CMAKE_CURRENT_BINARY_DIR}/standard.hpp)
configure_file(standard.hpp ${standard} COPYONLY)
add_test(NAME misuse.precompile COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -x c++-header ${standard} -o ${standard}.gch)
set_tests_properties(misuse.precompile PROPERTIES LABELS compile FIXTURES_SETUP standard_headers)

foreach(name ${names})
  string(TOLOWER ${name} test)
  add_test(NAME misuse.${test}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/include ${cases} ${name} ${standard})
  set_tests_properties(misuse.${test} PROPERTIES LABELS compile FIXTURES_REQUIRED standard_headers)
endforeach()

# With no case chosen it must compile, or every case would fail for nothing.
add_library(misuse_control OBJECT cases.cpp)
target_link_libraries(misuse_control PRIVATE monotable::monotable)
