# monotable_link_statically(TARGET)
#
# Links TARGET with monotable so that it needs only libc, libcurl and OpenSSL where it runs, as on
# Lambda. The archives come before the shared libraries, which the linker then drops as unused.
function(monotable_link_statically target)
  cmake_parse_arguments(PARSE_ARGV 1 given "TOOLKIT" "" "")
  set(libraries monotable::monotable)
  set(archives simdjson deflate unistring)
  if(given_TOOLKIT)
    list(PREPEND libraries monotable::toolkit)
    list(APPEND archives yaml-cpp fmt z)
  endif()
  foreach(name ${archives})
    # An installed copy has those that Debian lacks, beside its own libraries.
    find_library(MONOTABLE_${name}_ARCHIVE lib${name}.a HINTS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../monotable REQUIRED)
    list(APPEND libraries ${MONOTABLE_${name}_ARCHIVE})
  endforeach()
  target_link_libraries(${target} PRIVATE ${libraries})
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)
endfunction()
