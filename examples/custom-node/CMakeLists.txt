cmake_minimum_required(VERSION 3.16)
project(espalier_lanes C CXX)

find_package(ament_cmake REQUIRED)
find_package(espalier REQUIRED)
ament_package_xml()

espalier_add_executable(lanes .)
install(DIRECTORY mission DESTINATION share/${PROJECT_NAME})

if(BUILD_TESTING)
  add_test(NAME scenarios COMMAND "${ESPALIER_BINARY}" test "${CMAKE_CURRENT_SOURCE_DIR}/mission")
endif()

ament_package()
