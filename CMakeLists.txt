cmake_minimum_required(VERSION 3.16)
project(espalier C CXX)

find_package(ament_cmake REQUIRED)
ament_package_xml()

# Takes the first Go that is new enough: the distribution's, first on PATH, seldom is.
function(find_go result)
  file(STRINGS go.mod needed REGEX "^go ")
  string(REGEX MATCH "[0-9.]+" needed "${needed}")
  string(REPLACE ":" ";" folders "$ENV{PATH}")
  set(too_old "")
  foreach(folder IN LISTS folders ITEMS /usr/local/go/bin /snap/bin)
    if(NOT EXISTS "${folder}/go" OR IS_DIRECTORY "${folder}/go")
      continue()
    endif()
    # Asked in the module, Go 1.21 and later answer with the toolchain that they would fetch for it.
    execute_process(COMMAND "${folder}/go" env GOVERSION
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      OUTPUT_VARIABLE answer ERROR_VARIABLE complaint)
    if(answer MATCHES "go([0-9.]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL needed)
      set(${result} "${folder}/go" PARENT_SCOPE)
      return()
    endif()
    string(STRIP "${answer}${complaint}" answer)
    string(APPEND too_old "  ${folder}/go: ${answer}\n")
  endforeach()
  if(NOT too_old)
    set(too_old "  no go command\n")
  endif()
  message(FATAL_ERROR "Espalier needs Go ${needed} or later, but found:\n${too_old}"
    "Unpack a release from https://go.dev/dl into /usr/local, or run "
    "'sudo snap install go --classic', and build again. See docs/install.md.")
endfunction()
find_go(go)

find_package(builtin_interfaces REQUIRED)
find_package(rcl REQUIRED)
find_package(rosidl_default_generators REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME} msg/MissionStatus.msg DEPENDENCIES builtin_interfaces)

# This always runs, since Go knows best what is out of date.
set(_binary "${CMAKE_CURRENT_BINARY_DIR}/bin/espalier")
add_custom_target(espalier_binary ALL
  COMMAND sh scripts/with-rcl.sh "${go}" build -tags rcl -trimpath -buildvcs=false
    -ldflags "-X main.release=${espalier_VERSION}" -o "${_binary}" ./cmd/espalier
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${_binary}"
  COMMENT "Building espalier with ${go}"
  VERBATIM)

# ros2 run and launch look in lib/espalier, and the shell in bin.
install(PROGRAMS "${_binary}" DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS "${_binary}" DESTINATION bin)
foreach(folder config launch)
  if(IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
    install(DIRECTORY ${folder} DESTINATION share/${PROJECT_NAME}
      PATTERN "*.go" EXCLUDE PATTERN "__pycache__" EXCLUDE)
  endif()
endforeach()

if(BUILD_TESTING AND IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/test/scenarios")
  add_test(NAME scenarios COMMAND "${_binary}" test test/scenarios
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
