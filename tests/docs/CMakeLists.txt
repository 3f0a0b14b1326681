set(extract ${CMAKE_CURRENT_SOURCE_DIR}/extract.awk)

# The programs share one precompiled copy of the library's header.
file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
add_library(doc_header OBJECT ${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp)
add_compile_options(-UNDEBUG -Wno-unused -Wno-unused-parameter)
target_compile_options(doc_header PRIVATE -UNDEBUG)
target_link_libraries(doc_header PRIVATE monotable::toolkit)
target_precompile_headers(doc_header PRIVATE <iostream> <monotable/monotable.hpp>)

# Each page's C++ examples become one program, which a test runs. The tutorial is a project of its
# own, which uses an installed copy.
function(add_doc_tests prefix readme folder)
  file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${folder}/*.md)
  list(APPEND pages ${readme})
  list(REMOVE_DUPLICATES pages)
  foreach(page ${pages})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
    get_filename_component(title ${page} NAME_WE)
    set(name ${prefix}.${title})
    file(STRINGS ${page} fences REGEX "^```cpp")
    if(title STREQUAL tutorial)
      add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/tutorial.sh ${page} ${PROJECT_BINARY_DIR})
      set_tests_properties(${name} PROPERTIES LABELS package TIMEOUT 900 ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
    elseif(fences)
      add_custom_command(OUTPUT ${name}.cpp
        COMMAND awk -v page=${page} -v out=${name}.cpp -f ${extract} ${readme} ${page}
        DEPENDS ${readme} ${page} ${extract} VERBATIM)
      add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
      target_link_libraries(${name} PRIVATE monotable::toolkit)
      target_precompile_headers(${name} REUSE_FROM doc_header)
      # Each program starts by removing shop.db, so two that run at once must not share a folder.
      file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/run/${name})
      add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/run/${name})
      set_tests_properties(${name} PROPERTIES LABELS examples)
    endif()
  endforeach()
endfunction()

add_doc_tests(docs ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs)
set(released ${PROJECT_SOURCE_DIR}/tests/releases/0.1/docs)
add_doc_tests(released ${released}/README.md ${released})
