# Lays out the Node package and the Python one, each ready to be imported. The targets `npm_package`
# and `wheel` pack them at the top of the build.

find_program(MONOTABLE_NODE node REQUIRED)
file(REAL_PATH ${MONOTABLE_NODE} node_program)
cmake_path(GET node_program PARENT_PATH node_bin)
find_path(MONOTABLE_NODE_INCLUDE_DIR node_api.h HINTS ${node_bin}/../include/node REQUIRED)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_path(MONOTABLE_PYBIND11_INCLUDE_DIR pybind11/pybind11.h REQUIRED)

set(linked_packages libsimdjson-dev libdeflate-dev libunistring-dev libyaml-cpp-dev libfmt-dev zlib1g-dev pybind11-dev)

# The other arguments are the files of the package itself.
function(monotable_add_binding target source folder file_name)
  add_library(${target} MODULE ${source})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  monotable_link_statically(${target} TOOLKIT)
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map $<$<CONFIG:Release>:-s>)
  # The compiler's own folder would otherwise be searched wherever the package is installed.
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${file_name}
    LIBRARY_OUTPUT_DIRECTORY ${folder} CXX_VISIBILITY_PRESET hidden SKIP_BUILD_RPATH ON)
  # With mold, the module would need SQLite and libcsv, although it uses neither.
  set_target_properties(${target} PROPERTIES LINKER_TYPE DEFAULT)
  file(MAKE_DIRECTORY ${folder})
  foreach(file ${ARGN} ${engine} ${PROJECT_SOURCE_DIR}/LICENSE)
    configure_file(${file} ${folder}/ COPYONLY)
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/dynoxide-licence.txt ${folder}/licences/dynoxide.txt COPYONLY)
  foreach(package ${linked_packages})
    if(EXISTS /usr/share/doc/${package}/copyright)
      configure_file(/usr/share/doc/${package}/copyright ${folder}/licences/${package}.txt COPYONLY)
    endif()
  endforeach()
endfunction()

set(node_folder ${CMAKE_CURRENT_BINARY_DIR}/node_modules/monotable)
file(GLOB node_files CONFIGURE_DEPENDS node/*.js node/index.d.ts)
monotable_add_binding(node_addon node/addon.cpp ${node_folder} monotable.node ${node_files})
target_include_directories(node_addon SYSTEM PRIVATE ${MONOTABLE_NODE_INCLUDE_DIR})
configure_file(node/package.json.in ${node_folder}/package.json @ONLY)
add_custom_target(npm_package npm pack --silent --pack-destination ${PROJECT_BINARY_DIR} ${node_folder} DEPENDS node_addon VERBATIM)

set(python_folder ${CMAKE_CURRENT_BINARY_DIR}/python)
set(python_tag cp${Python_VERSION_MAJOR}${Python_VERSION_MINOR})
set(wheel_tag ${python_tag}-${python_tag}-linux_${CMAKE_SYSTEM_PROCESSOR})
file(GLOB python_files CONFIGURE_DEPENDS python/monotable/*.*)
monotable_add_binding(python_module python/module.cpp ${python_folder}/monotable _native.so ${python_files})
target_include_directories(python_module SYSTEM PRIVATE ${MONOTABLE_PYBIND11_INCLUDE_DIR} ${Python_INCLUDE_DIRS})
# A wheel has one such folder, and this build may have made an earlier version's.
file(GLOB metadata_folders ${python_folder}/*.dist-info)
file(REMOVE_RECURSE ${metadata_folders} ${python_folder}/monotable-${PROJECT_VERSION}.dist-info)
foreach(file METADATA WHEEL)
  configure_file(python/${file}.in ${python_folder}/monotable-${PROJECT_VERSION}.dist-info/${file} @ONLY)
endforeach()
add_custom_target(wheel
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${python_folder}/monotable/__pycache__
  COMMAND Python::Interpreter -m wheel pack --dest-dir ${PROJECT_BINARY_DIR} ${python_folder}
  DEPENDS python_module VERBATIM)
