# monotable_generate_cpp(TARGET SCHEMA file HEADER name [NAMESPACE name] [STRONG_IDS])
#
# Makes the header from the schema file whenever that changes, and lets TARGET include it by name.
function(monotable_generate_cpp target)
  cmake_parse_arguments(PARSE_ARGV 1 given "STRONG_IDS" "SCHEMA;HEADER;NAMESPACE" "")
  if(NOT given_SCHEMA OR NOT given_HEADER OR given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: monotable_generate_cpp(TARGET SCHEMA file HEADER name [NAMESPACE name] [STRONG_IDS])")
  endif()
  cmake_path(ABSOLUTE_PATH given_SCHEMA)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_generated)
  set(header ${folder}/${given_HEADER})
  cmake_path(GET header PARENT_PATH header_folder)
  file(MAKE_DIRECTORY ${header_folder})
  set(options)
  if(given_NAMESPACE)
    set(options --namespace ${given_NAMESPACE})
  endif()
  if(given_STRONG_IDS)
    list(APPEND options --strong-ids)
  endif()
  add_custom_command(OUTPUT ${header}
    COMMAND monotable::cli --schema ${given_SCHEMA} generate cpp --output ${header} ${options}
    DEPENDS ${given_SCHEMA} monotable::cli
    VERBATIM)
  target_sources(${target} PRIVATE ${header})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
endfunction()
