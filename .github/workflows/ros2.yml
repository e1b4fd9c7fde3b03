# This workflow has been checked by actionlint, and has never run.
name: ROS 2

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ros2:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, kilted, lyrical]
    container: ros:${{ matrix.distro }}-ros-base
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Install Nav2 and the middlewares
        run: |
          apt-get update
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --yes --from-paths . --ignore-src --skip-keys golang-go
          apt-get install --yes cyclonedds-dev "ros-$ROS_DISTRO-"{navigation2,rmw-cyclonedds-cpp,rmw-fastrtps-cpp,rmw-zenoh-cpp}
      - name: Test
        run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          scripts/with-rcl.sh go test -tags rcl ./bridge/internal/transports/rcl
          go test -v -count 1 -timeout 45m ./test/ros2
