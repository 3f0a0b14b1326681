# monotable::toolkit, and the `monotable` command on top of it.

include(${CMAKE_CURRENT_LIST_DIR}/toolkit-dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

file(GLOB_RECURSE toolkit_sources CONFIGURE_DEPENDS src/toolkit/*.cpp)
add_library(monotable_toolkit ${toolkit_sources})
add_library(monotable::toolkit ALIAS monotable_toolkit)
target_include_directories(monotable_toolkit PRIVATE src)
target_link_libraries(monotable_toolkit PUBLIC monotable
  PRIVATE CURL::libcurl OpenSSL::Crypto yaml-cpp fmt::fmt SQLite3::SQLite3 ZLIB::ZLIB monotable::csv monotable::unistring
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_target_properties(monotable_toolkit PROPERTIES
  EXPORT_NAME toolkit
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_options(monotable_toolkit PRIVATE -fno-semantic-interposition)
monotable_embed(monotable_toolkit report src/toolkit/design/report/report.css)
monotable_embed(monotable_toolkit json_schema share/monotable.schema.json)
monotable_embed(monotable_toolkit selftest src/toolkit/operate/selftest/selftest.yaml)
file(GLOB_RECURSE jsonata_files CONFIGURE_DEPENDS src/toolkit/*.jsonata)
monotable_embed(monotable_toolkit jsonata ${jsonata_files})
# Each of the seven groups is one unit of the unity build. Whatever moves data through files is an
# eighth, so that other programs link neither SQLite nor libcsv.
set_target_properties(monotable_toolkit PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source ${toolkit_sources})
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/src/toolkit OUTPUT_VARIABLE inner)
  string(REGEX MATCH "^[^/]+" group ${inner})
  if(inner MATCHES "^(data/(transfer|changes|samples)|operate/backup)/")
    set(group transfer)
  endif()
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

file(GLOB cli_sources CONFIGURE_DEPENDS src/studio/*.cpp src/cli/*.cpp)
add_executable(monotable_cli ${cli_sources})
add_executable(monotable::cli ALIAS monotable_cli)
target_include_directories(monotable_cli PRIVATE src)
target_link_libraries(monotable_cli PRIVATE monotable_toolkit CLI11::CLI11 nlohmann_json::nlohmann_json
  PkgConfig::httplib fmt::fmt ZLIB::ZLIB)
file(GLOB page_files CONFIGURE_DEPENDS src/studio/page/*.html src/studio/page/*.css src/studio/page/*.js)
monotable_embed(monotable_cli studio ${page_files})
file(RELATIVE_PATH libexec_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR})
target_compile_definitions(monotable_cli PRIVATE
  MONOTABLE_ENGINE_FROM_BIN="${libexec_from_bin}/monotable/dynoxide")
set_target_properties(monotable_cli PROPERTIES OUTPUT_NAME monotable EXPORT_NAME cli)

install(TARGETS monotable_toolkit monotable_cli EXPORT monotable-toolkit-targets)
install(EXPORT monotable-toolkit-targets NAMESPACE monotable:: DESTINATION ${package_destination})
install(FILES cmake/toolkit-dependencies.cmake cmake/generate.cmake DESTINATION ${package_destination})
install(FILES share/monotable.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/monotable)

monotable_install_pkgconfig(monotable-toolkit)

# Installs what the command prints when it is given the other arguments.
function(monotable_install_printed file destination)
  add_custom_command(TARGET monotable_cli POST_BUILD
    COMMAND monotable_cli ${ARGN} > printed/${file} VERBATIM)
  install(FILES ${PROJECT_BINARY_DIR}/printed/${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${destination})
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/printed)
  monotable_install_printed(monotable.1 man/man1 manual)
  monotable_install_printed(monotable bash-completion/completions completion bash)
  monotable_install_printed(_monotable zsh/vendor-completions completion zsh)
  monotable_install_printed(monotable.fish fish/vendor_completions.d completion fish)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/generate.cmake)

monotable_precompile(monotable_toolkit)
monotable_precompile(monotable_cli)
