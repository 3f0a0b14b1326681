# Each page's C++ examples become one program, which a test runs.
file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
list(REMOVE_ITEM pages ${PROJECT_SOURCE_DIR}/docs/guides/tutorial.md)
set(readme ${PROJECT_SOURCE_DIR}/README.md)
set(extract ${CMAKE_CURRENT_SOURCE_DIR}/extract.awk)

foreach(page ${readme} ${pages})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(STRINGS ${page} fences REGEX "^```cpp")
  if(NOT fences)
    continue()
  endif()
  get_filename_component(name ${page} NAME_WE)
  add_custom_command(OUTPUT ${name}.cpp
    COMMAND awk -v page=${page} -v out=${name}.cpp -f ${extract} ${readme} ${page}
    DEPENDS ${readme} ${page} ${extract} VERBATIM)
  add_executable(doc_${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(doc_${name} PRIVATE monotable::toolkit)
  target_compile_options(doc_${name} PRIVATE -UNDEBUG -Wno-unused -Wno-unused-parameter)
  if(NOT first_page)
    set(first_page doc_${name})
    monotable_precompile(doc_${name})
  elseif(MONOTABLE_PRECOMPILE)
    target_precompile_headers(doc_${name} REUSE_FROM ${first_page})
  endif()
  # Each program starts by removing shop.db, so two that run at once must not share a folder.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/run/${name})
  add_test(NAME docs.${name} COMMAND doc_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/run/${name})
  set_tests_properties(docs.${name} PROPERTIES LABELS examples)
endforeach()

# The tutorial is a project of its own, which uses an installed copy.
add_test(NAME docs.tutorial
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/tutorial.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
set_tests_properties(docs.tutorial PROPERTIES LABELS package TIMEOUT 900 ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
