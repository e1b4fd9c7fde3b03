cmake_minimum_required(VERSION 3.16)
project(espalier C CXX)

find_package(ament_cmake REQUIRED)
ament_package_xml()

include(cmake/espalier_add_executable.cmake)

find_package(builtin_interfaces REQUIRED)
find_package(rcl REQUIRED)
find_package(rosidl_default_generators REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME} msg/MissionStatus.msg DEPENDENCIES builtin_interfaces)

espalier_add_executable(espalier ./cmd/espalier)
install(FILES scripts/with-rcl.sh DESTINATION share/${PROJECT_NAME}/scripts)
foreach(folder config launch)
  if(IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
    install(DIRECTORY ${folder} DESTINATION share/${PROJECT_NAME}
      PATTERN "*.go" EXCLUDE PATTERN "__pycache__" EXCLUDE)
  endif()
endforeach()

if(BUILD_TESTING AND IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/test/scenarios")
  add_test(NAME scenarios COMMAND "${ESPALIER_BINARY}" test test/scenarios
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package(CONFIG_EXTRAS cmake/espalier_add_executable.cmake)
