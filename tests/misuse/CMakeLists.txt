# Each case of cases.cpp must fail to compile, briefly, with the sentence that stands above it.
set(cases ${CMAKE_CURRENT_SOURCE_DIR}/cases.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${cases})
file(STRINGS ${cases} names REGEX "^#ifdef [A-Z_]+$")
list(TRANSFORM names REPLACE "#ifdef " "")
foreach(name ${names})
  string(TOLOWER ${name} test)
  add_test(NAME misuse.${test}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/include ${cases} ${name})
  set_tests_properties(misuse.${test} PROPERTIES LABELS compile)
endforeach()

# With no case chosen it must compile, or every case would fail for nothing.
add_library(misuse_control OBJECT cases.cpp)
target_link_libraries(misuse_control PRIVATE monotable::monotable)
