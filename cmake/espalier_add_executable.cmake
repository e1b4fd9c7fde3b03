# Builds Go programs on librcl. Another package gets this with find_package(espalier).

set(ESPALIER_WITH_RCL "${CMAKE_CURRENT_LIST_DIR}/../scripts/with-rcl.sh")

# Takes the first Go that is new enough: the distribution's, first on PATH, seldom is.
function(espalier_find_go result)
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

# Builds and installs a main package of the Go module that is in the current source folder.
# It sets the program's main.release to the version in package.xml, and ESPALIER_BINARY to the path of the binary.
function(espalier_add_executable name go_package)
  espalier_find_go(go)
  set(binary "${CMAKE_CURRENT_BINARY_DIR}/bin/${name}")
  # This always runs, since Go knows best what is out of date.
  add_custom_target(${name}_binary ALL
    COMMAND sh "${ESPALIER_WITH_RCL}" "${go}" build -tags rcl -trimpath -buildvcs=false
      -ldflags "-X main.release=${${PROJECT_NAME}_VERSION}" -o "${binary}" "${go_package}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS "${binary}"
    COMMENT "Building ${name} with ${go}"
    VERBATIM)
  # ros2 run and launch look in lib/PACKAGE, and the shell in bin.
  install(PROGRAMS "${binary}" DESTINATION lib/${PROJECT_NAME})
  install(PROGRAMS "${binary}" DESTINATION bin)
  set(ESPALIER_BINARY "${binary}" PARENT_SCOPE)
endfunction()
